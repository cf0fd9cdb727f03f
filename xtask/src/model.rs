//! The public types, in terms that suit any language.

use heck::{ToLowerCamelCase, ToSnakeCase};

pub struct Model {
    /// Every named type but `Error` and `Failure`, in the catalog's order.
    pub definitions: Vec<Definition>,
    /// What `Type::Error` stands for.
    pub errors: Errors,
}

impl Model {
    pub fn get(&self, name: &str) -> &Definition {
        let found = self.definitions.iter().find(|definition| definition.name == name);
        found.unwrap_or_else(|| panic!("the catalog has no type `{name}`"))
    }

    /// The tag's key and value, if the struct `name` is a variant of a tagged union.
    pub fn tag_of(&self, name: &str) -> Option<(&str, &str)> {
        self.definitions.iter().find_map(|definition| match &definition.shape {
            Shape::Tagged { tag, variants } => {
                let variant = variants.iter().find(|variant| variant.name == name)?;
                Some((tag.as_str(), variant.tag.as_str()))
            }
            _ => None,
        })
    }
}

pub const STORE_DOCS: &str =
    "A session store, which keeps conversations where any machine can read and resume them.";

pub struct Definition {
    pub name: String,
    /// Markdown, which may be empty or have several lines.
    pub docs: String,
    /// Whether callers pass it in (`x-input`). Only structs and tagged unions are marked.
    pub input: bool,
    /// Whether it has a `session_store` besides its fields (`x-session-store`). Each binding handles that separately.
    pub takes_store: bool,
    pub shape: Shape,
}

impl Definition {
    /// The names of the definitions that it refers to.
    pub fn parts(&self) -> Vec<&str> {
        match &self.shape {
            Shape::Struct(fields) => fields.iter().filter_map(|field| field.kind.named()).collect(),
            Shape::Enum(_) => Vec::new(),
            Shape::Tagged { variants, .. } => variants.iter().map(|variant| &*variant.name).collect(),
            Shape::Untagged(kinds) => kinds.iter().filter_map(Type::named).collect(),
        }
    }
}

pub enum Shape {
    Struct(Vec<Field>),
    /// One of a set of strings.
    Enum(Vec<Word>),
    /// One of several structs, told apart by the key `tag`. The structs' fields leave the tag out.
    Tagged {
        tag: String,
        variants: Vec<Variant>,
    },
    /// One of several types, told apart by their JSON shapes.
    Untagged(Vec<Type>),
}

pub struct Field {
    /// The key in JSON. A duration's ends in `Ms`.
    pub key: String,
    pub docs: String,
    pub kind: Type,
    /// Whether the key may be absent. `kind` does not repeat this as `Nullable`.
    pub optional: bool,
}

impl Field {
    /// The name in snake_case, without a duration's unit.
    pub fn snake_name(&self) -> String {
        self.stem().to_snake_case()
    }

    /// The name in camelCase, without a duration's unit.
    pub fn camel_name(&self) -> String {
        self.stem().to_lower_camel_case()
    }

    /// The values of a string, where the first sentence of its docs lists them all, as in "`idle` or `busy`."
    pub fn words(&self) -> Option<Vec<&str>> {
        let (list, _) = self.docs.split_once("`.")?;
        let pieces: Vec<&str> = list.strip_prefix('`')?.split('`').collect();
        let is_list =
            pieces.len() > 1 && pieces.iter().skip(1).step_by(2).all(|gap| matches!(*gap, ", " | " or "));
        (is_list && self.kind == Type::String).then(|| pieces.into_iter().step_by(2).collect())
    }

    fn stem(&self) -> &str {
        self.key.strip_suffix("Ms").filter(|_| self.kind == Type::Duration).unwrap_or(&self.key)
    }
}

pub struct Word {
    pub value: String,
    pub docs: String,
}

pub struct Variant {
    /// The tag's value, such as `tool_use`.
    pub tag: String,
    /// The struct, which has a `Definition` of its own.
    pub name: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Bool,
    Integer,
    Float,
    String,
    /// A string that names a file or a directory (`x-path`).
    Path,
    /// A number of milliseconds (`x-duration`).
    Duration,
    /// Any JSON value. A JSON object is `Map(Json)`.
    Json,
    List(Box<Type>),
    /// With string keys.
    Map(Box<Type>),
    /// An element of a list or a map that may be null.
    Nullable(Box<Type>),
    /// A `Definition`.
    Named(String),
    Error,
}

impl Type {
    /// The type inside any lists, maps and nullables.
    pub fn element(&self) -> &Self {
        match self {
            Self::List(inner) | Self::Map(inner) | Self::Nullable(inner) => inner.element(),
            plain => plain,
        }
    }

    /// The name of the `Definition` that it is, or that it holds.
    pub fn named(&self) -> Option<&str> {
        match self.element() {
            Self::Named(name) => Some(name),
            _ => None,
        }
    }
}

/// An error is an object with the key `kind` and the shared `fields`.
pub struct Errors {
    pub docs: String,
    pub fields: Vec<Field>,
    /// A parent comes before its children.
    pub kinds: Vec<ErrorKind>,
}

pub struct ErrorKind {
    /// The value of `kind`, such as `RateLimit`.
    pub name: String,
    pub docs: String,
    /// The more general kind that this is a case of.
    pub parent: Option<&'static str>,
}
