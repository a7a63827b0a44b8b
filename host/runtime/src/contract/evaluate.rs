//! `scalars.evaluate`, with its two lists of nodes moved in fewer steps than the generated binding's.
//!
//! That one finds the guest's memory again for each field, and gathers even one node in a vector,
//! which is a tenth of a small call. The types are checked as the generated ones are.

use std::mem::MaybeUninit;

use bytemuck::{Pod, cast_slice};
use wasmtime::component::__internal::{
    CanonicalAbiInfo, InstanceType, InterfaceType, LiftContext, LowerContext,
};
use wasmtime::component::{ComponentType, Lift, Lower, TypedFunc};
use wasmtime::{AsContext, AsContextMut, Result, ValRaw};

use super::scalars;
use super::wire::{self, NodeParam, NodeResult, ValuesParam};

/// A node's length, its validity as an `option`, and its values as a `variant`.
type NodeWords = [u32; 9];

type Answer = (Result<Column, wire::Failure>,);

pub(crate) struct Evaluate(TypedFunc<(Batch<'static>,), Answer>);

impl Evaluate {
    pub fn new(store: impl AsContext, guest: &scalars::Guest) -> Result<Self> {
        Ok(Self(guest.func_evaluate().func().typed(store)?))
    }

    #[inline]
    pub fn call(
        &self,
        store: impl AsContextMut,
        input: wire::Batch<'_>,
    ) -> Result<Result<Column, wire::Failure>> {
        // SAFETY: `new` checked the function against these types, but for a lifetime.
        let function = unsafe { TypedFunc::<_, Answer>::new_unchecked(*self.0.func()) };
        Ok(function.call(store, (Batch(input),))?.0)
    }
}

struct Batch<'a>(wire::Batch<'a>);

// SAFETY: a batch is its rows, and its nodes' address and number.
unsafe impl ComponentType for Batch<'_> {
    type Lower = [ValRaw; 3];

    const ABI: CanonicalAbiInfo = wire::Batch::ABI;

    fn typecheck(ty: &InterfaceType, types: &InstanceType<'_>) -> Result<()> {
        wire::Batch::typecheck(ty, types)
    }
}

// SAFETY: it writes all three values.
unsafe impl Lower for Batch<'_> {
    #[inline]
    fn linear_lower_to_flat<T>(
        &self,
        cx: &mut LowerContext<'_, T>,
        _: InterfaceType,
        flat: &mut MaybeUninit<Self::Lower>,
    ) -> Result<()> {
        const { assert!(NodeParam::SIZE32 == size_of::<NodeWords>()) };
        let wire::Batch { rows, nodes } = self.0;
        let start = cx.realloc(0, 0, NodeParam::ALIGN32, nodes.len() * NodeParam::SIZE32)?;
        for (index, node) in nodes.iter().enumerate() {
            let words = lower_node(cx, node)?;
            cx.get::<{ NodeParam::SIZE32 }>(start + index * NodeParam::SIZE32)
                .copy_from_slice(cast_slice(&words));
        }
        flat.write([rows, start as u32, nodes.len() as u32].map(ValRaw::u32));
        Ok(())
    }

    fn linear_lower_to_memory<T>(
        &self,
        cx: &mut LowerContext<'_, T>,
        ty: InterfaceType,
        offset: usize,
    ) -> Result<()> {
        self.0.linear_lower_to_memory(cx, ty, offset)
    }
}

#[inline]
fn lower_node<T>(cx: &mut LowerContext<'_, T>, node: &NodeParam<'_>) -> Result<NodeWords> {
    use ValuesParam as V;
    let mut words = NodeWords::default();
    words[0] = node.length;
    if let Some(bits) = node.validity {
        (words[1], [words[2], words[3]]) = (1, lower_list(cx, list(bits))?);
    }
    let first;
    (words[4], first) = match node.values {
        V::Boolean(values) => (0, list(values)),
        V::Int8(values) => (1, list(values)),
        V::Int16(values) => (2, list(values)),
        V::Int32(values) => (3, list(values)),
        V::Int64(values) => (4, list(values)),
        V::Uint8(values) => (5, list(values)),
        V::Uint16(values) => (6, list(values)),
        V::Uint32(values) => (7, list(values)),
        V::Uint64(values) => (8, list(values)),
        V::Float32(values) => (9, list(values)),
        V::Float64(values) => (10, list(values)),
        V::Wide(values) => (11, list(values)),
        V::Bytes(ref bytes) => {
            [words[7], words[8]] = lower_list(cx, list(bytes.data))?;
            (12, list(bytes.offsets))
        }
        V::Slices(_) => unreachable!("only results are slices"),
        V::Offsets(values) => (14, list(values)),
        V::Children => {
            words[4] = 15;
            return Ok(words);
        }
    };
    [words[5], words[6]] = lower_list(cx, first)?;
    Ok(words)
}

struct List<'a> {
    bytes: &'a [u8],
    length: usize,
    alignment: u32,
}

#[inline(always)]
fn list<T: Pod>(items: &[T]) -> List<'_> {
    List {
        bytes: cast_slice(items),
        length: items.len(),
        alignment: size_of::<T>() as u32,
    }
}

/// Gives the list's address and length. `realloc` has checked that they lie in the guest's memory.
#[inline(always)]
fn lower_list<T>(cx: &mut LowerContext<'_, T>, list: List<'_>) -> Result<[u32; 2]> {
    let start = cx.realloc(0, 0, list.alignment, list.bytes.len())?;
    cx.as_slice_mut()[start..][..list.bytes.len()].copy_from_slice(list.bytes);
    Ok([start as u32, list.length as u32])
}

/// A result's nodes.
pub(crate) struct Column {
    pub root: Option<NodeResult>,
    pub children: std::vec::IntoIter<NodeResult>,
}

impl From<Vec<NodeResult>> for Column {
    fn from(nodes: Vec<NodeResult>) -> Self {
        let mut children = nodes.into_iter();
        Self {
            root: children.next(),
            children,
        }
    }
}

// SAFETY: it is the generated type in all but its Rust form.
unsafe impl ComponentType for Column {
    type Lower = <Vec<NodeResult> as ComponentType>::Lower;

    const ABI: CanonicalAbiInfo = Vec::<NodeResult>::ABI;

    fn typecheck(ty: &InterfaceType, types: &InstanceType<'_>) -> Result<()> {
        Vec::<NodeResult>::typecheck(ty, types)
    }
}

// SAFETY: the generated code reads each node, from bytes that lie in the guest's memory.
unsafe impl Lift for Column {
    fn linear_lift_from_flat(
        cx: &mut LiftContext<'_>,
        ty: InterfaceType,
        flat: &Self::Lower,
    ) -> Result<Self> {
        Vec::linear_lift_from_flat(cx, ty, flat).map(Self::from)
    }

    #[inline]
    fn linear_lift_from_memory(
        cx: &mut LiftContext<'_>,
        ty: InterfaceType,
        bytes: &[u8],
    ) -> Result<Self> {
        let [start, length]: [u32; 2] = bytemuck::pod_read_unaligned(bytes);
        let node = cx
            .memory()
            .get(start as usize..)
            .and_then(|rest| rest.get(..NodeResult::SIZE32));
        match (ty, node) {
            (InterfaceType::List(list), Some(node))
                if length == 1 && start.is_multiple_of(NodeResult::ALIGN32) =>
            {
                let item = cx.types[list].element;
                Ok(Self {
                    root: Some(NodeResult::linear_lift_from_memory(cx, item, node)?),
                    children: Default::default(),
                })
            }
            _ => Vec::linear_lift_from_memory(cx, ty, bytes).map(Self::from),
        }
    }
}
