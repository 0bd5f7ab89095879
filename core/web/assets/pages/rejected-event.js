import { exchange, send } from '../lib/api.js';
import { causeOfReason } from '../lib/causes.js';
import { t } from '../lib/i18n.js';
import { members } from '../lib/json.js';
import { go, path } from '../lib/location.js';
import { retryButton } from '../parts/rejected.js';
import { copyable, facts, notice, pageHeader, timestamp } from '../ui/blocks.js';
import { button } from '../ui/buttons.js';
import { confirmDanger } from '../ui/dialog.js';
import { viewer } from '../ui/viewer.js';

/** @import { Rejected, Visit } from '../lib/types.js' */

/** @param {Visit} visit */
export default async function rejectedEvent({ id }) {
  const route = path`/rejected/${id}`;
  const text = await exchange('GET', route);
  /** @type {Rejected} */
  const { reason, msgId, event, timestamp: created } = JSON.parse(text);

  // What was not JSON comes as a string.
  const exact = typeof event === 'string' ? event : (members(text).get('event') ?? '');
  const discard = () =>
    confirmDanger(
      t('Discard this event?'),
      t('It will never be delivered. This cannot be undone.'),
      t('Discard'),
      async () => {
        await send('DELETE', route);
        go('#/rejected');
      },
    );

  return [
    pageHeader({
      trail: [[t('Rejected events'), '#/rejected']],
      title: id,
      actions: [button(t('Discard'), discard, { kind: 'danger' }), retryButton(id)],
    }),
    notice('bad', t('Why it was rejected'), causeOfReason(reason).title),
    viewer(t('Event'), exact, `${id}.json`),
    facts([
      [t('Created'), timestamp(created)],
      [t('Message'), msgId && copyable(msgId)],
    ]),
  ];
}
