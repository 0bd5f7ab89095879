// One of the API's lists as a live table, a page at a time. The page is part of the address.

import { get } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { t } from '../lib/i18n.js';
import { here, hereWith } from '../lib/location.js';
import { empty } from './blocks.js';
import { linkButton } from './buttons.js';
import { live } from './live.js';
import { table } from './table.js';

/**
 * @import { Content } from '../lib/dom.js'
 * @import { Query } from '../lib/location.js'
 * @import { Page } from '../lib/types.js'
 * @import { Column } from './table.js'
 */

const PAGE_SIZE = 25;

/** @param {Page<unknown>} page */
function pager({ iterator, prevIterator, done }) {
  const from = here().query.page;
  const backwards = from?.startsWith('-');
  const hasPrevious = backwards ? !done : from;
  const hasNext = backwards || !done;

  return (
    (hasPrevious || hasNext) &&
    h(
      'nav',
      { class: 'pager', 'aria-label': t('Pages') },
      from && linkButton(t('First page'), hereWith({ page: null }), { kind: 'quiet' }),
      hasPrevious && linkButton(t('Previous'), hereWith({ page: prevIterator })),
      hasNext && linkButton(t('Next'), hereWith({ page: iterator })),
    )
  );
}

function pastTheEnd() {
  const first = linkButton(t('First page'), hereWith({ page: null }));

  return empty('inbox', t('Nothing on this page'), '', first);
}

/**
 * @template Row
 * @param {AbortSignal} signal
 * @param {object} list
 * @param {string} list.route
 * @param {() => Query} [list.query] is asked at each load
 * @param {(Column<Row> | false)[]} list.columns
 * @param {(row: Row) => string} list.addressOf
 * @param {() => Content} list.whenEmpty
 * @param {number} [list.interval]
 */
export function list(signal, { route, query, columns, addressOf, whenEmpty, interval }) {
  /** @returns {Promise<{ page: Page<Row>, address: string }>} */
  const load = async () => ({
    address: location.hash,
    page: await get(route, { ...query?.(), limit: PAGE_SIZE, iterator: here().query.page }),
  });

  return live(
    signal,
    load,
    ({ page }) => {
      if (page.data.length > 0) return [table(columns, page.data, addressOf), pager(page)];
      return here().query.page ? pastTheEnd() : whenEmpty();
    },
    interval,
  );
}
