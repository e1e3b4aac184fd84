//! The source's types, as far as it takes to name and read each number in a piece of memory.

use std::sync::Arc;

#[derive(Clone, Debug)]
pub enum DataType {
    Number(Format, u32),
    /// `None` for `void`, and where the target was not followed.
    Pointer(Option<Arc<DataType>>),
    /// A length of 0 is not known.
    Array(Arc<DataType>, u64),
    Struct {
        bytes: u64,
        members: Vec<Member>,
    },
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Empty for a base class, and for a union with no name.
    pub name: String,
    pub offset: u64,
    pub kind: Arc<DataType>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Signed,
    Unsigned,
    Real,
    BrainFloat,
    Truth,
    Address,
}

/// One number or pointer within a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Leaf {
    /// What follows the value's name, as in `.velocity[2]`.
    pub path: String,
    pub offset: u64,
    /// 1, 2, 4 or 8.
    pub bytes: u32,
    pub format: Format,
}

impl Leaf {
    fn within(self, step: &str, offset: u64) -> Self {
        Self { path: format!("{step}{}", self.path), offset: offset + self.offset, ..self }
    }
}

impl Member {
    fn step(&self) -> String {
        if self.name.is_empty() { String::new() } else { format!(".{}", self.name) }
    }
}

impl DataType {
    pub fn bytes(&self) -> u64 {
        match self {
            Self::Number(_, bytes) => u64::from(*bytes),
            Self::Pointer(_) => 8,
            Self::Array(element, length) => element.bytes().saturating_mul(*length),
            Self::Struct { bytes, .. } => *bytes,
        }
    }

    /// What an array is made of in the end, and the lengths of its dimensions, the outermost first.
    pub fn dimensions(self: &Arc<Self>) -> (Arc<Self>, Vec<u64>) {
        let (mut element, mut lengths) = (self, Vec::new());
        while let Self::Array(inner, length) = &**element {
            lengths.push(*length);
            element = inner;
        }
        (element.clone(), lengths)
    }

    /// The leaf that holds this byte. `None` in padding.
    pub fn leaf_at(&self, offset: u64) -> Option<Leaf> {
        let whole = |format, bytes| Leaf { path: String::new(), offset: 0, bytes, format };
        match self {
            _ if offset >= self.bytes() => None,
            Self::Number(format, bytes) => Some(whole(*format, *bytes)),
            Self::Pointer(_) => Some(whole(Format::Address, 8)),
            Self::Array(element, _) => {
                let (index, inner) = (offset / element.bytes(), offset % element.bytes());
                Some(element.leaf_at(inner)?.within(&format!("[{index}]"), offset - inner))
            }
            Self::Struct { members, .. } => members.iter().find_map(|member| {
                let leaf = member.kind.leaf_at(offset.checked_sub(member.offset)?)?;
                Some(leaf.within(&member.step(), member.offset))
            }),
        }
    }

    /// In the order of their offsets.
    pub fn leaves(&self) -> impl Iterator<Item = Leaf> {
        /// No type of CUDA's is aligned to more, so a longer gap holds nothing that can be shown.
        const MAX_PADDING: u64 = 128;
        let next_from =
            |offset: u64| (offset..offset + MAX_PADDING).find_map(|byte| self.leaf_at(byte));
        std::iter::successors(next_from(0), move |leaf| {
            next_from(leaf.offset + u64::from(leaf.bytes))
        })
    }

    /// The offset of each pointer that is the value or one of its members, with what it points to.
    pub fn pointers(&self) -> Vec<(u64, Arc<Self>)> {
        match self {
            Self::Pointer(Some(target)) => vec![(0, target.clone())],
            Self::Struct { members, .. } => {
                let inside = |member: &Member| {
                    let (start, own) = (member.offset, member.kind.pointers());
                    own.into_iter().map(move |(offset, target)| (start + offset, target))
                };
                members.iter().flat_map(inside).collect()
            }
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_have_their_paths_and_pass_over_padding() {
        let member = |name: &str, offset, kind| Member { name: name.into(), offset, kind };
        let pair = DataType::Array(DataType::Number(Format::Real, 8).into(), 2);
        let members = vec![
            member("tag", 0, DataType::Number(Format::Signed, 1).into()),
            member("at", 8, pair.into()),
        ];
        let particle = DataType::Struct { bytes: 24, members };
        let leaves: Vec<_> = particle.leaves().map(|leaf| (leaf.path, leaf.offset)).collect();
        assert_eq!(leaves, [(".tag".into(), 0), (".at[0]".into(), 8), (".at[1]".into(), 16)]);
        assert_eq!(particle.leaf_at(3), None);
        assert_eq!(particle.leaf_at(19).unwrap().offset, 16);
    }
}
