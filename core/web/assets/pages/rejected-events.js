import { causeOfReason } from '../lib/causes.js';
import { SECOND } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { path } from '../lib/location.js';
import { retryButton } from '../parts/rejected.js';
import { empty, muted, pageHeader, timestamp } from '../ui/blocks.js';
import { list } from '../ui/list.js';

/**
 * @import { Rejected, Visit } from '../lib/types.js'
 * @import { Column } from '../ui/table.js'
 */

/** @type {Column<Rejected>[]} */
const COLUMNS = [
  {
    title: t('Event'),
    kind: 'main',
    cell: ({ id, event }) => (typeof event?.eventType === 'string' && event.eventType) || id,
  },
  { title: t('Reason'), kind: 'wide', cell: ({ reason }) => causeOfReason(reason).title },
  { title: t('Created'), cell: (event) => muted(timestamp(event.timestamp)) },
  { title: t('Action'), kind: 'aside end', cell: ({ id }) => retryButton(id) },
];

/** @param {Visit} visit */
export default async function rejectedEvents({ signal }) {
  const events = await list(signal, {
    route: '/rejected',
    columns: COLUMNS,
    addressOf: ({ id }) => path`#/rejected/${id}`,
    interval: 5 * SECOND,
    whenEmpty: () =>
      empty(
        'inbox',
        t('Nothing was rejected'),
        t('A bad request to the API gets its error at once, and never comes here.'),
      ),
  });

  return [
    pageHeader({
      title: t('Rejected events'),
      text: t(
        'Events from the SQL outbox or pgmq that could not be published. Mend the cause, then retry.',
      ),
    }),
    events.node,
  ];
}
