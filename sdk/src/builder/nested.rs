use super::nulls::Nulls;
use super::{Builder, Capacity};
use crate::convert::ToSql;
use crate::node::{Node, Values};
use crate::{Result, Type, buffer};

/// The builders of a nested type's children, which all have the same number of rows. Typed ones
/// form a chain, `(A, (B, ()))`.
pub trait Children {
    /// Builders for the children of `parent` from the one at `first` on.
    fn new(parent: &'static Type, first: usize, capacity: Capacity) -> Self;
    fn size(&self) -> usize;
    fn push_null(&mut self);
    fn truncate(&mut self, rows: usize);
    fn finish(self, nodes: &mut Vec<Node>);
}

impl Children for () {
    #[inline]
    fn new(_: &'static Type, _: usize, _: Capacity) {}

    #[inline]
    fn size(&self) -> usize {
        0
    }

    #[inline]
    fn push_null(&mut self) {}

    #[inline]
    fn truncate(&mut self, _: usize) {}

    #[inline]
    fn finish(self, _: &mut Vec<Node>) {}
}

impl<B: Builder, Rest: Children> Children for (B, Rest) {
    fn new(parent: &'static Type, first: usize, capacity: Capacity) -> Self {
        let child = parent
            .child(first)
            .expect("a builder is made for its own type");
        (
            B::new(child, capacity),
            Rest::new(parent, first + 1, capacity),
        )
    }

    #[inline]
    fn size(&self) -> usize {
        self.0.size() + self.1.size()
    }

    fn push_null(&mut self) {
        self.0.push_null();
        self.1.push_null();
    }

    fn truncate(&mut self, rows: usize) {
        self.0.truncate(rows);
        self.1.truncate(rows);
    }

    fn finish(self, nodes: &mut Vec<Node>) {
        self.0.finish(nodes);
        self.1.finish(nodes);
    }
}

impl<B: Builder> Children for Vec<B> {
    fn new(parent: &'static Type, first: usize, capacity: Capacity) -> Self {
        parent
            .children()
            .skip(first)
            .map(|child| B::new(child, capacity))
            .collect()
    }

    fn size(&self) -> usize {
        self.iter().map(B::size).sum()
    }

    fn push_null(&mut self) {
        self.iter_mut().for_each(B::push_null);
    }

    fn truncate(&mut self, rows: usize) {
        self.iter_mut().for_each(|child| child.truncate(rows));
    }

    fn finish(self, nodes: &mut Vec<Node>) {
        self.into_iter().for_each(|child| child.finish(nodes));
    }
}

/// Nested text grows as it comes, since the guess at its size is for one column, not for each.
fn for_children(capacity: Capacity) -> Capacity {
    Capacity {
        bytes: 0,
        ..capacity
    }
}

/// Lists or maps: each row is a run of the children's rows.
pub struct RunBuilder<C> {
    offsets: Vec<u32>,
    nulls: Nulls,
    children: C,
}

pub type ListBuilder<Item> = RunBuilder<(Item, ())>;
pub type MapBuilder<Key, Value> = RunBuilder<(Key, (Value, ()))>;

impl<B: Builder> ListBuilder<B> {
    #[inline]
    pub(crate) fn push_list(
        &mut self,
        items: impl IntoIterator<Item: ToSql<Builder = B>>,
    ) -> Result<()> {
        let (builder, ()) = &mut self.children;
        for item in items {
            item.write(builder)?;
        }
        buffer::push(&mut self.offsets, builder.rows() as u32);
        Ok(())
    }
}

impl<K: Builder, V: Builder> MapBuilder<K, V> {
    #[inline]
    pub(crate) fn push_map(
        &mut self,
        entries: impl IntoIterator<Item = (impl ToSql<Builder = K>, impl ToSql<Builder = V>)>,
    ) -> Result<()> {
        let (keys, (values, ())) = &mut self.children;
        for (key, value) in entries {
            if key.is_null() {
                return Err(
                    "the result holds a map with a NULL key, which SQL does not allow".into(),
                );
            }
            key.write(keys)?;
            value.write(values)?;
        }
        buffer::push(&mut self.offsets, keys.rows() as u32);
        Ok(())
    }
}

impl<C: Children> Builder for RunBuilder<C> {
    fn new(data_type: &'static Type, capacity: Capacity) -> Self {
        let mut offsets = Vec::with_capacity(capacity.rows + 1);
        offsets.push(0);
        let children = C::new(data_type, 0, for_children(capacity));
        Self {
            offsets,
            nulls: Nulls::default(),
            children,
        }
    }

    #[inline]
    fn rows(&self) -> usize {
        self.offsets.len() - 1
    }

    #[inline]
    fn size(&self) -> usize {
        size_of_val(self.offsets.as_slice()) + self.children.size()
    }

    fn push_null(&mut self) {
        let rows = self.rows();
        self.nulls.set(rows);
        self.offsets.push(self.offsets[rows]);
    }

    fn truncate(&mut self, rows: usize) {
        self.offsets.truncate(rows + 1);
        self.nulls.truncate(rows);
        self.children.truncate(self.offsets[rows] as usize);
    }

    fn finish(self, nodes: &mut Vec<Node>) {
        let rows = self.rows();
        nodes.push(self.nulls.into_node(rows, Values::Offsets(self.offsets)));
        self.children.finish(nodes);
    }
}

pub struct StructBuilder<C> {
    rows: usize,
    nulls: Nulls,
    members: C,
}

impl<C> StructBuilder<C> {
    /// Adds a row. The caller then writes one value to each member.
    #[inline]
    pub fn push(&mut self) -> &mut C {
        self.rows += 1;
        &mut self.members
    }
}

impl<C: Children> Builder for StructBuilder<C> {
    fn new(data_type: &'static Type, capacity: Capacity) -> Self {
        let members = C::new(data_type, 0, for_children(capacity));
        Self {
            rows: 0,
            nulls: Nulls::default(),
            members,
        }
    }

    #[inline]
    fn rows(&self) -> usize {
        self.rows
    }

    #[inline]
    fn size(&self) -> usize {
        self.members.size()
    }

    fn push_null(&mut self) {
        self.nulls.set(self.rows);
        self.push().push_null();
    }

    fn truncate(&mut self, rows: usize) {
        self.rows = rows;
        self.nulls.truncate(rows);
        self.members.truncate(rows);
    }

    fn finish(self, nodes: &mut Vec<Node>) {
        nodes.push(self.nulls.into_node(self.rows, Values::Children));
        self.members.finish(nodes);
    }
}
