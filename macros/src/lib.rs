//! The conventions of Towline's public data, written once. Only the `towline` crate can use these.
//!
//! Every field is written in camelCase and read in camelCase or snake_case, so the CLI's lines,
//! Python's keywords and Node's objects all parse without a pass that rewrites keys.
//! Every type is `#[non_exhaustive]`, so that a new field or variant breaks no program.

mod controls;
mod options;

use heck::ToLowerCamelCase;
use proc_macro::TokenStream;
use proc_macro2::TokenStream as Tokens;
use quote::quote;
use syn::{
    Field, GenericArgument, Item, ItemEnum, ItemStruct, ItemTrait, PathArguments, PathSegment, Type,
    parse_macro_input, parse_quote,
};

/// Data that Towline returns. A struct's missing fields take their defaults. `#[data(snake_case)]` keeps the CLI's own
/// spelling.
#[proc_macro_attribute]
pub fn data(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let derives = derives();
    match parse_macro_input!(item as Item) {
        Item::Struct(mut item) => {
            let camel_case = arguments.is_empty();
            for field in &mut item.fields {
                annotate(field, camel_case);
            }
            quote!(#derives #[derive(Debug, Default)] #[serde(default)] #item)
        }
        item => quote!(#derives #[derive(Debug)] #item),
    }
    .into()
}

/// Data that callers pass in. Unknown fields are refused, each field gets a setter, and `Debug` names the fields
/// without their values, which may be secret. With `#[input(options)]`, each field may state its properties in
/// `#[option(...)]`.
#[proc_macro_attribute]
pub fn input(arguments: TokenStream, item: TokenStream) -> TokenStream {
    let mut item = parse_macro_input!(item as ItemStruct);
    let option_methods = (!arguments.is_empty())
        .then(|| options::methods(&mut item).unwrap_or_else(syn::Error::into_compile_error));
    for field in &mut item.fields {
        annotate(field, true);
    }
    let deserialize = deserialize_from_object(&item);
    let name = &item.ident;
    let optional: Vec<_> =
        item.fields.iter().filter(|field| wrapped(&field.ty, "Option").is_some()).collect();
    let names: Vec<_> = optional.iter().map(|field| &field.ident).collect();
    let setters = item.fields.iter().map(setter);
    let is_duration =
        |field: &&&Field| wrapped(&field.ty, "Option").and_then(|ty| wrapped(ty, "Duration")).is_some();
    let durations = optional.iter().filter(is_duration).map(|field| &field.ident);
    let takes_store = names.iter().any(|name| name.as_ref().is_some_and(|name| name == "session_store"));
    quote! {
        #[derive(Clone, Default, PartialEq, serde::Serialize, schemars::JsonSchema)]
        #[non_exhaustive]
        #[serde(deny_unknown_fields)]
        #[schemars(extend("x-input" = true, "x-session-store" = #takes_store))]
        #item

        #deserialize

        impl #name {
            #(#setters)*
            #option_methods

            /// The names of the fields that are durations.
            #[allow(dead_code, reason = "only the bindings ask, and only about some types")]
            pub(crate) const DURATIONS: &[&str] = &[#(stringify!(#durations)),*];

            /// The names of the optional fields that are set.
            pub(crate) fn set_fields(&self) -> Vec<&'static str> {
                let fields: &[(&str, bool)] = &[#((stringify!(#names), self.#names.is_some())),*];
                fields.iter().filter_map(|(name, set)| set.then_some(*name)).collect()
            }
        }

        impl std::fmt::Debug for #name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!(#name)).field("set", &self.set_fields()).finish_non_exhaustive()
            }
        }
    }
    .into()
}

/// The table of runtime controls: a trait whose provided methods each return a future of a serialisable result.
/// The bindings can then call each by its name. They may leave out an argument that is marked `#[optional]`.
#[proc_macro_attribute]
pub fn controls(_: TokenStream, item: TokenStream) -> TokenStream {
    controls::expand(parse_macro_input!(item as ItemTrait)).into()
}

/// An enum whose variants are camelCase strings in JSON.
#[proc_macro_attribute]
pub fn choice(_: TokenStream, item: TokenStream) -> TokenStream {
    let item = parse_macro_input!(item as ItemEnum);
    let deserialize = deserialize_from_string(&item);
    quote! {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
        #[non_exhaustive]
        #[serde(rename_all = "camelCase")]
        #item

        #deserialize
    }
    .into()
}

/// Implements `Deserialize` by hand, because serde's derive does not list the choices when it is given a non-string.
fn deserialize_from_string(item: &ItemEnum) -> Tokens {
    let name = &item.ident;
    let remote = name.to_string();
    let mut remote_copy = item.clone();
    remote_copy.ident = parse_quote!(Words);
    for attributes in
        remote_copy.variants.iter_mut().map(|variant| &mut variant.attrs).chain([&mut remote_copy.attrs])
    {
        attributes.retain(|attribute| attribute.path().is_ident("serde"));
    }
    quote! {
        impl<'de> serde::Deserialize<'de> for #name {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(remote = #remote, rename_all = "camelCase")]
                #remote_copy

                Words::deserialize(crate::types::object::Only(source))
            }
        }
    }
}

/// Implements `Deserialize` by hand, because serde's derive would also accept a list of the fields in order.
fn deserialize_from_object(item: &ItemStruct) -> Tokens {
    let name = &item.ident;
    let mut remote_copy = item.clone();
    let remote = name.to_string();
    remote_copy.ident = parse_quote!(Fields);
    for attributes in
        remote_copy.fields.iter_mut().map(|field| &mut field.attrs).chain([&mut remote_copy.attrs])
    {
        attributes.retain(|attribute| attribute.path().is_ident("serde"));
    }
    quote! {
        impl<'de> serde::Deserialize<'de> for #name {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> std::result::Result<Self, D::Error> {
                #[derive(serde::Deserialize)]
                #[serde(remote = #remote, rename = #remote, deny_unknown_fields)]
                #remote_copy

                Fields::deserialize(crate::types::object::Only(source))
            }
        }
    }
}

fn derives() -> Tokens {
    quote! {
        #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[non_exhaustive]
    }
}

/// Adds the serde and schemars attributes that follow from a field's name and type.
fn annotate(field: &mut Field, camel_case: bool) {
    let has_attribute = |word: &str| {
        let lists = field.attrs.iter().filter_map(|attribute| attribute.meta.require_list().ok());
        lists.flat_map(|list| list.tokens.clone()).any(|token| token.to_string() == word)
    };
    if has_attribute("skip") {
        return;
    }
    let renamed = has_attribute("rename");
    let snake = field.ident.as_ref().map(ToString::to_string).unwrap_or_default().replace("r#", "");
    let camel = snake.to_lower_camel_case();
    if holds_paths(&field.ty) {
        field.attrs.push(parse_quote!(#[schemars(extend("x-path" = true))]));
    }
    if let Some(inner) = wrapped(&field.ty, "Option") {
        field.attrs.push(parse_quote!(#[serde(default, skip_serializing_if = "Option::is_none")]));
        if wrapped(inner, "Duration").is_some() {
            // There is no snake_case alias, so that a bare number is never read in the wrong unit.
            let name = format!("{camel}Ms");
            field.attrs.push(parse_quote!(#[serde(rename = #name, with = "crate::types::milliseconds")]));
            field.attrs.push(parse_quote!(#[schemars(with = "Option<f64>", extend("x-duration" = true))]));
            return;
        }
    }
    if camel_case && !renamed && camel != snake {
        field.attrs.push(parse_quote!(#[serde(rename = #camel, alias = #snake)]));
    }
}

fn holds_paths(ty: &Type) -> bool {
    let inner = wrapped(ty, "Option").or_else(|| wrapped(ty, "Vec"));
    inner.map_or_else(|| wrapped(ty, "PathBuf").is_some(), holds_paths)
}

fn setter(field: &Field) -> Tokens {
    let name = &field.ident;
    let visibility = &field.vis;
    let docs = field.attrs.iter().filter(|attribute| attribute.path().is_ident("doc"));
    let inner = wrapped(&field.ty, "Option").unwrap_or(&field.ty);
    let plain = ["bool", "u16", "u32", "u64", "f64", "Duration", "Callback"];
    let (parameter, value) = if let Some(item) = wrapped(inner, "Vec") {
        (
            quote!(impl IntoIterator<Item = impl Into<#item>>),
            quote!(value.into_iter().map(Into::into).collect()),
        )
    } else if let Some(item) = wrapped(inner, "BTreeMap") {
        (
            quote!(impl IntoIterator<Item = (impl Into<String>, #item)>),
            quote!(value.into_iter().map(|(key, item)| (key.into(), item)).collect()),
        )
    } else if plain.iter().any(|name| wrapped(inner, name).is_some()) {
        (quote!(#inner), quote!(value))
    } else {
        (quote!(impl Into<#inner>), quote!(value.into()))
    };
    let value = if wrapped(&field.ty, "Option").is_some() { quote!(Some(#value)) } else { value };
    quote! {
        #(#docs)*
        #[must_use]
        #visibility fn #name(mut self, value: #parameter) -> Self {
            self.#name = #value;
            self
        }
    }
}

/// If the type is called `name`, returns its last type argument, or the type itself if it has none.
fn wrapped<'a>(ty: &'a Type, name: &str) -> Option<&'a Type> {
    let path = match ty {
        Type::Path(path) => path,
        Type::Group(group) => return wrapped(&group.elem, name),
        _ => return None,
    };
    let segment = path.path.segments.last().filter(|segment| segment.ident == name)?;
    last_type_argument(segment).or(Some(ty))
}

fn last_type_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    match arguments.args.last()? {
        GenericArgument::Type(inner) => Some(inner),
        _ => None,
    }
}
