// The attempts at one delivery, newest first. Each opens to show its cause and its response.

import { causeOfAttempt } from '../lib/causes.js';
import { div, h, span } from '../lib/dom.js';
import { duration } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { badge, breakable, code, facts, muted, timestamp } from '../ui/blocks.js';
import { icon } from '../ui/icons.js';
import { viewer } from '../ui/viewer.js';

/** @import { Attempt } from '../lib/types.js' */

/** What the API gives in place of a response that is no longer kept. */
const EXPUNGED = 'EXPUNGED';

/** @param {Attempt} attempt */
function response({ responseStatusCode, response: text }) {
  if (responseStatusCode === 0) return null;
  if (text === EXPUNGED) return muted(t('The response is no longer kept.'));
  return text ? viewer(t('Response'), text) : muted(t('The response had no body.'));
}

/**
 * @param {Attempt} attempt
 * @param {boolean} open
 * @param {(open: boolean) => void} remember
 */
function entry(attempt, open, remember) {
  const { title, advice } = causeOfAttempt(attempt);
  const tone = attempt.outcome === 'success' ? 'good' : 'bad';
  const adds = attempt.note && attempt.note.toLowerCase() !== title.toLowerCase();
  const summary = h(
    'summary',
    { id: attempt.id, click: () => remember(!details.open) },
    icon('chevron'),
    badge(tone, String(attempt.responseStatusCode || t('Error'))),
    span('cause', title, attempt.triggerType === 1 && badge('plain', t('Manual'))),
    span(
      'when muted',
      span('', duration(attempt.responseDurationMs)),
      timestamp(attempt.timestamp),
    ),
  );
  const body = div(
    'attempt-body',
    advice && h('p', {}, advice),
    facts([
      [t('Sent to'), breakable(attempt.url)],
      [t('Detail'), adds && code(attempt.note)],
    ]),
    response(attempt),
  );
  /** @type {HTMLDetailsElement} */
  const details = h('details', { class: 'attempt', open }, summary, body);

  return details;
}

/**
 * @param {Attempt[]} attempts
 * @param {Map<string, boolean>} opened what the reader has opened and closed, to outlast a refresh
 */
export function attemptList(attempts, opened) {
  return attempts.map((attempt, i) =>
    entry(attempt, opened.get(attempt.id) ?? (i === 0 && attempt.outcome !== 'success'), (open) =>
      opened.set(attempt.id, open),
    ),
  );
}
