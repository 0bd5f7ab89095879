// Sending again all that failed since a time, and watching that background task.

import { get, send } from '../lib/api.js';
import { h } from '../lib/dom.js';
import { DAY, localInput, MINUTE, number } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { addresses, go, path } from '../lib/location.js';
import { notice } from '../ui/blocks.js';
import { ask } from '../ui/dialog.js';
import { checkbox, field, input } from '../ui/form.js';
import { live } from '../ui/live.js';

/** @import { Task } from '../lib/types.js' */

/** How long the result of a task stays on the page. */
const REMEMBERED = 5 * MINUTE;

/**
 * @param {string} app
 * @param {string} endpoint
 */
export function askToRecover(app, endpoint) {
  const route = path`/app/${app}/endpoint/${endpoint}`;
  const yesterday = localInput(Date.now() - DAY);

  ask({
    title: t('Recover failures'),
    text: t('Each message that has failed here, and has not succeeded since, is sent once more.'),
    label: t('Recover'),
    fields: [
      field(
        t('Messages since'),
        input('since', yesterday, { type: 'datetime-local', required: true }),
      ),
      checkbox(
        'missing',
        t('Also send what it never got'),
        false,
        t('Messages from while it was disabled, or from before it was added.'),
      ),
    ],
    submit: async ({ since, missing }) => {
      const period = { since: new Date(since).toISOString() };

      await send('POST', `${route}/recover`, period);
      if (missing) await send('POST', `${route}/replay-missing`, period);
      go(addresses.endpoint(app, endpoint));
    },
  });
}

/** @param {Task} task */
function progress({ status, data }) {
  const sent = t('Messages queued to be sent again: {count}', { count: number(data.messagesSent) });

  if (status === 'failed') return notice('bad', t('The recovery stopped'), data.error);
  if (status === 'finished') return notice('good', t('The recovery has finished'), sent);

  const bar = h('progress', { max: 100, value: data.percent, 'aria-label': t('Recovering…') });
  return notice('info', `${t('Recovering…')} ${data.percent}%`, [sent, bar]);
}

/**
 * @param {AbortSignal} signal
 * @param {string} app
 * @param {string} endpoint its id
 */
export async function recoveries(signal, app, endpoint) {
  async function load() {
    /** @type {Task[]} */
    const tasks = (await get(path`/app/${app}/background-task`)).data;

    return tasks.filter(
      ({ status, updatedAt, data }) =>
        data.endpointId === endpoint &&
        (status === 'running' || Date.now() - Date.parse(updatedAt) < REMEMBERED),
    );
  }

  return (await live(signal, load, (tasks) => tasks.slice(0, 2).map(progress))).node;
}
