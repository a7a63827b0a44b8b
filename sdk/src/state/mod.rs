//! How an aggregate's state is saved for another instance to merge.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Result;

pub(crate) fn save<T: Serialize>(state: &T, out: &mut Vec<u8>) -> Result<()> {
    Ok(state.serialize(
        &mut rmp_serde::Serializer::new(out)
            .with_struct_map()
            .with_human_readable(),
    )?)
}

pub(crate) fn load<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    Ok(T::deserialize(
        &mut rmp_serde::Deserializer::from_read_ref(bytes).with_human_readable(),
    )?)
}
