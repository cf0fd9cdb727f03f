//! Reads `#[option(...)]` on the fields of `Options`, and writes the code that depends on it.

use heck::ToUpperCamelCase;
use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{Field, Ident, ItemStruct};

/// The properties in one field's attribute.
struct Properties {
    name: Option<Ident>,
    scope: Ident,
    is_additive: bool,
    cold_start: bool,
    terminal: bool,
}

/// Removes the attribute from the field, and returns its properties.
fn take_properties(field: &mut Field) -> syn::Result<Properties> {
    let mut properties = Properties {
        name: field.ident.clone(),
        scope: format_ident!("Turn"),
        is_additive: false,
        cold_start: false,
        terminal: false,
    };
    for attribute in field.attrs.extract_if(.., |attribute| attribute.path().is_ident("option")) {
        attribute.parse_nested_meta(|property| {
            let key = property.path.require_ident()?.to_string();
            match key.as_str() {
                "scope" => {
                    let scope: Ident = property.value()?.parse()?;
                    properties.scope = format_ident!("{}", scope.to_string().to_upper_camel_case());
                }
                "merge" if property.value()?.parse::<Ident>()? == "add" => properties.is_additive = true,
                "cold_start" => properties.cold_start = true,
                "terminal" => properties.terminal = true,
                _ => return Err(property.error("expected scope = ..., merge = add, cold_start or terminal")),
            }
            Ok(())
        })?;
    }
    Ok(properties)
}

/// The methods for a struct whose fields are all optional.
pub(crate) fn methods(item: &mut ItemStruct) -> syn::Result<TokenStream> {
    let fields = item.fields.iter_mut().map(take_properties).collect::<syn::Result<Vec<_>>>()?;
    let names: Vec<_> = fields.iter().map(|field| &field.name).collect();
    let scopes: Vec<_> = fields.iter().map(|field| &field.scope).collect();
    let cold_starts = fields.iter().map(|field| field.cold_start);
    let terminals = fields.iter().map(|field| field.terminal);
    let merges = fields.iter().map(|field| if field.is_additive { quote!(add) } else { quote!(replace) });
    Ok(quote! {
        /// Merges each field that is set in `top` into this one's.
        fn overlay(&mut self, top: &Self) {
            #(crate::types::merge::#merges(&mut self.#names, &top.#names);)*
        }

        /// The properties of each option that is set.
        pub(crate) fn properties(&self) -> Vec<OptionProperties> {
            let mut set = Vec::new();
            #(if self.#names.is_some() {
                set.push(OptionProperties {
                    name: stringify!(#names),
                    scope: OptionScope::#scopes,
                    needs_cold_start: #cold_starts,
                    works_in_terminal: #terminals,
                });
            })*
            set
        }

        /// These options without those of one scope.
        pub(crate) fn without(mut self, scope: OptionScope) -> Self {
            #(if scope == OptionScope::#scopes {
                self.#names = None;
            })*
            self
        }
    })
}
