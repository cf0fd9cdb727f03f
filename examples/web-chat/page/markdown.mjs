// Markdown as elements. `marked` only splits it into tokens, so any HTML in it stays text.

import { lexer } from 'marked'
import { element } from './dom.mjs'

/** @typedef {import('marked').Token} Token */

/** @param {string} text */
export function markdown(text) {
  return element('div', { className: 'markdown' }, ...drawAll(lexer(text)))
}

/** @param {Token[]} [tokens] @returns {(Node | string)[]} */
function drawAll(tokens = []) {
  return tokens.flatMap((token) => draw(/** @type {import('marked').MarkedToken} */ (token)))
}

/** @param {import('marked').MarkedToken} token @returns {Node | string | (Node | string)[]} */
function draw(token) {
  switch (token.type) {
    case 'paragraph':
      return element('p', {}, ...drawAll(token.tokens))
    case 'heading':
      return element(token.depth <= 2 ? 'h3' : 'h4', {}, ...drawAll(token.tokens))
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return element(token.type, {}, ...drawAll(token.tokens))
    case 'list': {
      const items = token.items.map((item) => element('li', {}, ...drawAll(item.tokens)))
      return token.ordered
        ? element('ol', { start: Number(token.start) }, ...items)
        : element('ul', {}, ...items)
    }
    case 'table':
      return element('table', {}, row('th', token.header), ...token.rows.map((cells) => row('td', cells)))
    case 'code':
      return element('pre', {}, token.text)
    case 'codespan':
      return element('code', {}, token.text)
    // An image is only a link, because loading it would send its address to whoever wrote it.
    case 'image':
    case 'link':
      return link(token.href, token.type === 'link' ? drawAll(token.tokens) : [token.text || token.href])
    case 'br':
    case 'hr':
      return element(token.type)
    case 'text':
      return token.tokens ? drawAll(token.tokens) : token.text
    case 'escape':
      return token.text
    case 'space':
    case 'def':
      return []
    default:
      return token.raw
  }
}

/** @param {'th' | 'td'} tag @param {import('marked').Tokens.TableCell[]} cells */
function row(tag, cells) {
  return element('tr', {}, ...cells.map((cell) => element(tag, {}, ...drawAll(cell.tokens))))
}

/** @param {string} href @param {(Node | string)[]} label */
function link(href, label) {
  if (!/^https?:\/\//i.test(href)) return label
  return element('a', { href, target: '_blank', rel: 'noreferrer', title: href }, ...label)
}
