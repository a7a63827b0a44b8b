//! The contract's column layout. The bindings lift into and lower from these very types, and
//! having them here keeps the bindings generator out of native builds.

/// One array, laid out as in Apache Arrow.
#[derive(Clone, Debug)]
pub struct Node {
    pub length: u32,
    pub validity: Option<Vec<u8>>,
    pub values: Values,
}

#[derive(Clone, Debug)]
pub enum Values {
    Boolean(Vec<u8>),
    Int8(Vec<i8>),
    Int16(Vec<i16>),
    Int32(Vec<i32>),
    Int64(Vec<i64>),
    Uint8(Vec<u8>),
    Uint16(Vec<u16>),
    Uint32(Vec<u32>),
    Uint64(Vec<u64>),
    Float32(Vec<f32>),
    Float64(Vec<f64>),
    Wide(Vec<u64>),
    Bytes(Bytes),
    Slices(Slices),
    Offsets(Vec<u32>),
    Children,
}

#[derive(Clone, Debug)]
pub struct Bytes {
    pub offsets: Vec<u32>,
    pub data: Vec<u8>,
}

#[derive(Clone, Debug)]
pub struct Slices {
    pub argument: u32,
    pub bounds: Vec<u32>,
}

/// A value that a node stores in a fixed number of bytes.
pub trait Stored: Copy + Default + 'static {
    fn into_values(values: Vec<Self>) -> Values;
}

/// A stored value that can be read in place.
pub trait InPlace: Stored {
    fn in_values(values: &Values) -> &[Self];
}

macro_rules! stored_as {
    ($($case:ident($number:ty)),*) => {
        $(
            impl Stored for $number {
                #[inline]
                fn into_values(values: Vec<Self>) -> Values {
                    Values::$case(values)
                }
            }

            impl InPlace for $number {
                #[inline]
                fn in_values(values: &Values) -> &[Self] {
                    match values {
                        Values::$case(values) => values,
                        _ => wrong_layout(),
                    }
                }
            }
        )*

        impl Node {
            /// Repeats a single number `rows` times, so that loops over it can be vectorised.
            /// Nodes that hold anything else stay as they are.
            pub fn repeat_number(&mut self, rows: usize) {
                match &mut self.values {
                    $(Values::$case(values) => repeat(values, rows),)*
                    _ => return,
                }
                self.length = rows as u32;
                if let Some(bits) = &mut self.validity {
                    bits[0] = (bits[0] & 1) * u8::MAX;
                    repeat(bits, rows.div_ceil(8));
                }
            }
        }
    };
}

stored_as!(
    Int8(i8),
    Int16(i16),
    Int32(i32),
    Int64(i64),
    Uint8(u8),
    Uint16(u16),
    Uint32(u32),
    Uint64(u64),
    Float32(f32),
    Float64(f64)
);

fn repeat<T: Copy>(values: &mut Vec<T>, count: usize) {
    *values = values.repeat(count);
}

/// A 128-bit value, low word first.
pub type Wide = [u64; 2];

impl Stored for Wide {
    #[inline]
    fn into_values(values: Vec<Self>) -> Values {
        Values::Wide(values.into_flattened())
    }
}

impl InPlace for Wide {
    #[inline]
    fn in_values(values: &Values) -> &[Self] {
        match values {
            Values::Wide(words) => words.as_chunks().0,
            _ => wrong_layout(),
        }
    }
}

impl Stored for bool {
    fn into_values(values: Vec<Self>) -> Values {
        // The product gathers the low bit of each byte in the top byte.
        let pack = |eight: [bool; 8]| {
            (u64::from_le_bytes(eight.map(u8::from)).wrapping_mul(0x0102_0408_1020_4080) >> 56)
                as u8
        };
        let (whole, rest) = values.as_chunks();
        let mut bits = Vec::with_capacity(values.len().div_ceil(8));
        bits.extend(whole.iter().copied().map(pack));
        if !rest.is_empty() {
            bits.push(rest.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit)));
        }
        Values::Boolean(bits)
    }
}

#[cold]
pub fn wrong_layout() -> ! {
    panic!("the host sent a column that does not have its declared type")
}
