import { h, link } from '../lib/dom.js';

/** @import { Content } from '../lib/dom.js' */

/**
 * @template Row
 * @typedef {object} Column
 * @property {string} title
 * @property {(row: Row) => Content} cell
 * @property {string} [kind] `main` has the row's link and leads on a phone; `wide` takes the spare
 *   width; `end` is aligned there; `extra` is left out on a phone
 */

/**
 * The whole row is the link, but for other links and for selecting text.
 * @param {MouseEvent & { target: Element, currentTarget: Element }} event
 */
function follow({ target, currentTarget, ctrlKey, metaKey, shiftKey }) {
  if (target.closest('a, button') || !getSelection()?.isCollapsed) return;
  currentTarget
    .querySelector('.main a')
    ?.dispatchEvent(new MouseEvent('click', { ctrlKey, metaKey, shiftKey }));
}

/**
 * @template Row
 * @param {(Column<Row> | false)[]} wanted
 * @param {Row[]} rows
 * @param {(row: Row) => string} [addressOf]
 */
export function table(wanted, rows, addressOf) {
  const columns = wanted.filter((column) => column !== false);

  /** @type {(row: Row, column: Column<Row>) => HTMLElement} */
  const cellOf = (row, { cell, kind }) =>
    h(
      'td',
      { class: kind },
      addressOf && kind?.includes('main') ? link(addressOf(row), cell(row)) : cell(row),
    );

  return h(
    'table',
    { class: addressOf && 'linked' },
    h(
      'thead',
      {},
      h(
        'tr',
        {},
        columns.map(({ title, kind }) => h('th', { scope: 'col', class: kind }, title)),
      ),
    ),
    h(
      'tbody',
      {},
      rows.map((row) =>
        h(
          'tr',
          { click: follow },
          columns.map((column) => cellOf(row, column)),
        ),
      ),
    ),
  );
}
