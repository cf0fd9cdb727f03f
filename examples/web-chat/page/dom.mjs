// Every element of the page is made here. A string becomes a text node, so nothing is ever parsed as HTML.

/** @typedef {Node | string | false | null | undefined} Child */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {Partial<HTMLElementTagNameMap[Tag]>} properties @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties)
  for (const child of children) if (child) made.append(child)
  return made
}

/** @param {string} label @param {() => unknown} onclick */
export function button(label, onclick, className = '') {
  return element('button', { type: 'button', className, onclick }, label)
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id))
}

/**
 * Like `replaceChildren`, but a child that stays keeps its focus, selection and scroll position.
 * @param {Element} parent @param {Element[]} children
 */
export function setChildren(parent, children) {
  const wanted = new Set(children)
  for (const old of Array.from(parent.children)) if (!wanted.has(old)) old.remove()
  let next = parent.firstElementChild
  for (const child of children) {
    if (child === next) next = next.nextElementSibling
    else parent.insertBefore(child, next)
  }
}
