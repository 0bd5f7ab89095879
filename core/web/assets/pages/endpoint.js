// An endpoint's deliveries, and their totals.

import { get } from '../lib/api.js';
import { span } from '../lib/dom.js';
import { DAY, number, percent, SECOND } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { deliveryList } from '../parts/deliveries.js';
import { endpointRoute, openEndpoint } from '../parts/endpoint.js';
import { recoveries } from '../parts/recovery.js';
import { STATUSES } from '../parts/status.js';
import { facts } from '../ui/blocks.js';
import { live } from '../ui/live.js';

/** @import { Status, Visit } from '../lib/types.js' */

/** @param {Record<Status, number>} counts */
function totals(counts) {
  const tried = counts.success + counts.fail + counts.sending;

  /** @type {(status: Status) => [string, HTMLElement]} */
  const total = (status) => [STATUSES[status].label, span('figure', number(counts[status]))];

  return facts(
    [
      [
        t('Delivered in the last 7 days'),
        span('figure', tried ? percent(counts.success / tried) : '–'),
      ],
      total('success'),
      total('fail'),
      total('sending'),
      total('pending'),
    ],
    'strip',
  );
}

/** @param {Visit} visit */
export default async function endpoint(visit) {
  const { signal, app, id } = visit;
  const count = () =>
    get(`${endpointRoute(app, id)}/stats`, { since: new Date(Date.now() - 7 * DAY).toISOString() });
  const opening = openEndpoint(visit);
  const [{ header }, tasks, stats, deliveries] = await Promise.all([
    opening,
    opening.then((opened) => recoveries(signal, app, opened.endpoint.id)),
    live(signal, count, totals, 5 * SECOND),
    deliveryList(signal, app, id),
  ]);

  return [header, tasks, stats.node, deliveries];
}
