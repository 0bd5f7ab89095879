// When a profile's attempts are made, and what ends them.

import { h, span } from '../lib/dom.js';
import { duration } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { chips } from '../ui/blocks.js';

/**
 * @import { Content } from '../lib/dom.js'
 * @import { Profile, Retry } from '../lib/types.js'
 */

/** @param {Retry} retry */
function summary({ attempts, lastAtMs }) {
  if (attempts === null || lastAtMs === null) return t('It keeps trying, with no set end.');
  if (attempts === 1) return t('One attempt, with no retry.');
  return t('Up to {attempts} attempts, the last {time} after the first.', {
    attempts,
    time: duration(lastAtMs),
  });
}

/** @type {(retry: Retry) => Content} */
export const timeline = (retry) => [
  h('p', {}, summary(retry)),
  h(
    'ol',
    { class: 'timeline' },
    retry.timeline.map(({ atMs, waitMs }, i) =>
      h(
        'li',
        {},
        span('step', i + 1),
        h('strong', {}, i === 0 ? t('At once') : `+${duration(waitMs)}`),
        span('muted', i > 1 && `T+${duration(atMs)}`),
      ),
    ),
  ),
];

/** @type {(profile: Profile) => [string, Content][]} */
export const sendingFacts = ({ timeoutMs, envelope, retry, payloadRetentionMs }) => [
  [t('Timeout'), duration(timeoutMs)],
  [t('Body'), envelope.length > 0 ? chips(envelope) : t('The payload, as published')],
  [t('Never retried'), retry.givesUpOn.length > 0 && chips(retry.givesUpOn)],
  [t('Disables the endpoint'), retry.disablesOn.length > 0 && chips(retry.disablesOn)],
  [t('Payloads are kept'), payloadRetentionMs ? duration(payloadRetentionMs) : t('For ever')],
];
