//! Generates the method with which the bindings call a control by its name.

use heck::ToLowerCamelCase;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, ItemTrait, PatType, TraitItem, TraitItemFn, Type, TypeParamBound};

use crate::last_type_argument;

pub(crate) fn expand(mut block: ItemTrait) -> TokenStream {
    let mut arms = Vec::new();
    for item in &mut block.items {
        if let TraitItem::Fn(control) = item {
            arms.push(arm(control));
        }
    }
    quote! {
        #block

        #[cfg(feature = "boundary")]
        impl Target {
            /// Starts the control that has this camelCase name, if there is one. Its answer is JSON.
            pub(crate) fn call_by_name(
                &self,
                method: &str,
                arguments: &impl NamedArguments,
            ) -> Result<Option<futures_util::future::BoxFuture<'static, Result<serde_json::Value>>>> {
                Ok(match method {
                    #(#arms)*
                    _ => None,
                })
            }
        }
    }
}

fn arm(control: &mut TraitItemFn) -> TokenStream {
    let mut keys = Vec::new();
    let mut values = Vec::new();
    for input in &mut control.sig.inputs {
        if let FnArg::Typed(parameter) = input {
            let key = parameter.pat.to_token_stream().to_string().to_lower_camel_case();
            values.push(read_argument(parameter, &key));
            keys.push(key);
        }
    }
    let name = &control.sig.ident;
    let method = name.to_string().to_lower_camel_case();
    quote! {
        #method => {
            arguments.refuse_others(&[#(#keys),*])?;
            let answer = self.#name(#(#values),*);
            Some(Box::pin(async move { Ok(serde_json::json!(answer.await?)) }))
        }
    }
}

/// The expression that reads one argument as an owned value, and borrows it if the method takes a reference.
fn read_argument(parameter: &mut PatType, key: &str) -> TokenStream {
    let is_optional = parameter.attrs.extract_if(.., |marker| marker.path().is_ident("optional")).count() > 0;
    let given = &*parameter.ty;
    if is_optional {
        return quote!(arguments.get::<Option<#given>>(#key)?.unwrap_or_default());
    }
    if let Type::ImplTrait(conversion) = given
        && let Some(TypeParamBound::Trait(into)) = conversion.bounds.first()
    {
        let target = into.path.segments.last().and_then(last_type_argument);
        return quote!(arguments.get::<#target>(#key)?);
    }
    match given.to_token_stream().to_string().replace(' ', "").as_str() {
        "&str" => quote!(&arguments.get::<String>(#key)?),
        "Option<&str>" => quote!(arguments.get::<Option<String>>(#key)?.as_deref()),
        _ => quote!(arguments.get(#key)?),
    }
}
