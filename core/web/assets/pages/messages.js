// All that was published, whether or not any endpoint wanted it.

import { t } from '../lib/i18n.js';
import { addresses, path } from '../lib/location.js';
import { applicationHeader, getApplication } from '../parts/application.js';
import { eventCell, suggestTypes } from '../parts/deliveries.js';
import {
  applier,
  filterBar,
  historyQuery,
  timeFilter,
  typeFilter,
  unlessFiltered,
} from '../parts/filters.js';
import { code, empty, muted, timestamp } from '../ui/blocks.js';
import { list } from '../ui/list.js';

/**
 * @import { Message, Visit } from '../lib/types.js'
 * @import { Column } from '../ui/table.js'
 */

/** @type {Column<Message>[]} */
const COLUMNS = [
  { title: t('Event'), kind: 'main', cell: eventCell },
  { title: t('Id'), cell: ({ id }) => muted(code(id)) },
  { title: t('Event id'), kind: 'wide', cell: ({ eventId }) => eventId && muted(code(eventId)) },
  { title: t('Created'), kind: 'end', cell: (message) => muted(timestamp(message.timestamp)) },
];

/** @param {Visit} visit */
export default async function messages({ app, signal }) {
  const [application, types, found] = await Promise.all([
    getApplication(app),
    suggestTypes(),
    list(signal, {
      route: path`/app/${app}/msg`,
      query: () => ({ ...historyQuery(), with_content: 'false' }),
      columns: COLUMNS,
      addressOf: ({ id }) => addresses.message(app, id),
      whenEmpty: () =>
        unlessFiltered(
          empty(
            'mail',
            t('No messages yet'),
            t('Every event appears here, even one that no endpoint subscribes to.'),
          ),
        ),
    }),
  ]);
  const apply = applier(found);

  return [
    applicationHeader(application),
    filterBar(typeFilter(types, apply), timeFilter(apply)),
    found.node,
  ];
}
