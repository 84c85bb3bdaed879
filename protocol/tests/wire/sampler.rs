//! Builds values of any type by answering its `Deserialize`, so no variant or field can be missed.
//! Every option is filled, and every list has one item.

use std::{
    any::type_name,
    collections::{BTreeMap, HashSet, VecDeque},
};

use serde::de::{
    self, DeserializeOwned, DeserializeSeed, Error as _, IntoDeserializer, Visitor, value::Error,
};

type Result<T> = std::result::Result<T, Error>;
type Names = &'static [&'static str];

/// The names of each type's fields or variants.
pub type Members = BTreeMap<String, Names>;

pub struct Sample<T> {
    pub value: T,
    /// The variant that it was built to show. The first sample has only first variants.
    pub variant: Option<String>,
    /// What that variant holds, or for the first sample the whole value, without any name.
    pub layout: String,
}

/// Enough values to show each variant of each enum within `T`.
pub fn samples<T: DeserializeOwned>(members: &mut Members) -> Vec<Sample<T>> {
    let mut samples = Vec::new();
    let mut explored = HashSet::new();
    let mut plans = VecDeque::from([Vec::new()]);
    while let Some(plan) = plans.pop_front() {
        let mut sampler = Sampler { plan, ..Sampler::default() };
        let value = T::deserialize(&mut sampler).expect("every type should accept a sample");
        for (position, met) in sampler.enums.iter().enumerate() {
            if explored.insert(met.rust_type) {
                let before = sampler.enums[..position].iter().map(|earlier| earlier.chosen);
                plans
                    .extend((1..met.variants).map(|other| before.clone().chain([other]).collect()));
            }
        }
        members.extend(sampler.members);
        let (variant, layout) = sampler.shown.unzip();
        samples.push(Sample { value, variant, layout: layout.unwrap_or(sampler.layout.join(" ")) });
    }
    samples
}

#[derive(Default)]
struct Sampler {
    /// The variant to take at each enum, in the order that they are met. Later ones take the first.
    plan: Vec<usize>,
    enums: Vec<MetEnum>,
    /// The options and lists that are being filled. One within itself stays empty.
    open: Vec<&'static str>,
    layout: Vec<String>,
    /// The name and layout of the plan's last variant.
    shown: Option<(String, String)>,
    members: Members,
}

struct MetEnum {
    rust_type: &'static str,
    variants: usize,
    chosen: usize,
}

impl Sampler {
    /// Notes an option, list or map, and tells `visit` how many items to give it.
    fn container<V, T>(&mut self, kind: &str, visit: impl FnOnce(Items) -> Result<T>) -> Result<T> {
        let left = usize::from(!self.open.contains(&type_name::<V>()));
        let start = self.layout.len();
        self.open.push(type_name::<V>());
        let value = visit(Items { sampler: self, left })?;
        self.open.pop();
        self.enclose(start, kind);
        Ok(value)
    }

    fn enclose(&mut self, start: usize, kind: &str) -> String {
        let enclosed = format!("{kind}({})", self.layout.split_off(start).join(" "));
        self.layout.push(enclosed.clone());
        enclosed
    }
}

macro_rules! primitives {
    ($($method:ident => $visit:ident($value:expr) as $name:literal,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.layout.push($name.into());
            visitor.$visit($value)
        }
    )*};
}

const TEXT: &str = "0123456789abcdefghjkmnpqr";

impl<'de> de::Deserializer<'de> for &mut Sampler {
    type Error = Error;

    // Numbers are too large for one byte, so that a change in how integers are packed shows.
    primitives! {
        deserialize_bool => visit_bool(true) as "bool",
        deserialize_u8 => visit_u8(255) as "u8",
        deserialize_u16 => visit_u16(1000) as "u16",
        deserialize_u32 => visit_u32(1000) as "u32",
        deserialize_u64 => visit_u64(1000) as "u64",
        deserialize_u128 => visit_u128(1000) as "u128",
        deserialize_i8 => visit_i8(-1) as "i8",
        deserialize_i16 => visit_i16(1000) as "i16",
        deserialize_i32 => visit_i32(1000) as "i32",
        deserialize_i64 => visit_i64(1000) as "i64",
        deserialize_f32 => visit_f32(0.5) as "f32",
        deserialize_f64 => visit_f64(0.5) as "f64",
        deserialize_char => visit_char('語') as "char",
        deserialize_str => visit_str(TEXT) as "text",
        deserialize_string => visit_str(TEXT) as "text",
        deserialize_bytes => visit_bytes(TEXT.as_bytes()) as "bytes",
        deserialize_byte_buf => visit_bytes(TEXT.as_bytes()) as "bytes",
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        Err(Error::custom("bincode cannot read a type that does not state its layout"))
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.container::<V, _>("option", |items| {
            if items.left == 0 { visitor.visit_none() } else { visitor.visit_some(items.sampler) }
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.container::<V, _>("list", |items| visitor.visit_seq(items))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.container::<V, _>("map", |items| visitor.visit_map(items))
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(Items { sampler: self, left: length })
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &str,
        length: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_tuple(length, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.members.insert(name.to_owned(), fields);
        self.deserialize_tuple(fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.members.insert(name.to_owned(), variants);
        let position = self.enums.len();
        let chosen = self.plan.get(position).copied().unwrap_or(0);
        self.enums.push(MetEnum { rust_type: type_name::<V>(), variants: variants.len(), chosen });
        let name = format!("{name}::{}", variants[chosen]);
        let start = self.layout.len();
        let value = visitor.visit_enum(Variant { sampler: self, index: chosen, name: &name })?;
        let layout = self.enclose(start, &format!("variant{chosen}of{}", variants.len()));
        if position + 1 == self.plan.len() {
            self.shown = Some((name, layout));
        }
        Ok(value)
    }
}

struct Items<'a> {
    sampler: &'a mut Sampler,
    left: usize,
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.left == 0 {
            return Ok(None);
        }
        self.left -= 1;
        seed.deserialize(&mut *self.sampler).map(Some)
    }
}

impl<'de> de::MapAccess<'de> for Items<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        de::SeqAccess::next_element_seed(self, seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(&mut *self.sampler)
    }
}

struct Variant<'a> {
    sampler: &'a mut Sampler,
    index: usize,
    name: &'a str,
}

impl<'de> de::EnumAccess<'de> for Variant<'_> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(self.index.into_deserializer())?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.sampler)
    }

    fn tuple_variant<V: Visitor<'de>>(self, length: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(Items { sampler: self.sampler, left: length })
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value> {
        self.sampler.members.insert(self.name.to_owned(), fields);
        self.tuple_variant(fields.len(), visitor)
    }
}
