//! Where a record keeps what we want from it.

use crate::Result;
use crate::cloud::{Extra, Request};
use crate::error::mistake;

/// In order of preference. CloudCompare puts `scalar_` before a field's name.
const LABELS: [&str; 6] = ["label", "scalar_label", "class", "scalar_class", "classification", "scalar_classification"];
const COLOURS: [[&str; 3]; 3] =
    [["red", "green", "blue"], ["r", "g", "b"], ["diffuse_red", "diffuse_green", "diffuse_blue"]];
const NORMALS: [[&str; 3]; 2] = [["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];

/// The places of the wanted fields, each a `P`.
#[derive(Clone, Copy)]
pub struct Fields<P> {
    pub xyz: [P; 3],
    pub label: Option<P>,
    pub extra: Option<[P; 3]>,
    /// PCL keeps red, green and blue in the low three bytes of one field.
    pub packed_colour: Option<P>,
}

impl Fields<usize> {
    pub const FIRST_THREE: Self = Self { xyz: [0, 1, 2], label: None, extra: None, packed_colour: None };

    /// Finds the fields among `names`, in any letter case.
    pub fn find(names: &[&str], request: &Request) -> Result<Self> {
        let axis = |axis| {
            place(names, axis).ok_or_else(|| mistake!("there is no {axis} among the fields `{}`", names.join(" ")))
        };
        let fields = Self::beside([axis("x")?, axis("y")?, axis("z")?], names, request);
        Ok(Self { label: fields.label.or(place(names, LABELS[0])), ..fields })
    }

    /// Finds what `request` wants among `names`, where the coordinates have been found already.
    pub fn beside(xyz: [usize; 3], names: &[&str], request: &Request) -> Self {
        let first_of = |choices: &[&str]| choices.iter().find_map(|name| place(names, name));
        let triple = |&[a, b, c]: &[&str; 3]| Some([place(names, a)?, place(names, b)?, place(names, c)?]);
        let extra = request.extra.and_then(|extra| match extra {
            Extra::Colour => COLOURS.iter().find_map(triple),
            Extra::Normals => NORMALS.iter().find_map(triple),
        });
        let lacks_colour = request.extra == Some(Extra::Colour) && extra.is_none();
        Self {
            xyz,
            label: first_of(&LABELS).filter(|_| request.needs_labels),
            extra,
            packed_colour: first_of(&["rgb", "rgba"]).filter(|_| lacks_colour),
        }
    }

    /// For `width` columns without names: x, y and z, up to two more triples, and a label in a column that is left over.
    pub fn unnamed(width: usize, request: &Request) -> Self {
        let has_label = [4, 7, 10].contains(&width);
        // With nine columns, or with a seventh that is no label, we could only guess which triple is which.
        let has_one_triple = width == 6 || width == 7 && request.needs_labels;
        Self {
            label: (has_label && request.needs_labels).then(|| width - 1),
            extra: (has_one_triple && request.extra.is_some()).then_some([3, 4, 5]),
            ..Self::FIRST_THREE
        }
    }

    /// The same for the columns from `first` on.
    pub fn unnamed_from(first: usize, width: usize, request: &Request) -> Self {
        Self::unnamed(width - first, request).map(|column| first + column)
    }

    pub fn map<P>(self, place: impl Fn(usize) -> P) -> Fields<P> {
        Fields {
            xyz: self.xyz.map(&place),
            label: self.label.map(&place),
            extra: self.extra.map(|extra| extra.map(&place)),
            packed_colour: self.packed_colour.map(place),
        }
    }

    pub fn last(self) -> usize {
        let others = self.extra.into_iter().flatten().chain(self.label).chain(self.packed_colour);
        others.chain(self.xyz).max().unwrap_or(0)
    }
}

fn place(names: &[&str], wanted: &str) -> Option<usize> {
    names.iter().position(|name| name.eq_ignore_ascii_case(wanted))
}
