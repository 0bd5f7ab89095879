// How a delivery or an endpoint stands, in a word.

import { causeOfReason } from '../lib/causes.js';
import { t } from '../lib/i18n.js';
import { badge, chips, muted } from '../ui/blocks.js';

/**
 * @import { Endpoint, Lane, Message, Status } from '../lib/types.js'
 * @import { Tone } from '../ui/blocks.js'
 * @import { IconName } from '../ui/icons.js'
 */

/** @type {Record<Status, { code: number, tone: Tone, label: string, icon: IconName }>} */
export const STATUSES = {
  success: { code: 0, tone: 'good', label: t('Succeeded'), icon: 'check' },
  fail: { code: 2, tone: 'bad', label: t('Failed'), icon: 'close' },
  sending: { code: 3, tone: 'warn', label: t('Retrying'), icon: 'retry' },
  pending: { code: 1, tone: 'plain', label: t('Pending'), icon: 'clock' },
  canceled: { code: 4, tone: 'plain', label: t('Canceled'), icon: 'ban' },
};

/** @type {Record<Lane['state'], [Tone, string, IconName]>} */
const STATES = {
  healthy: ['good', t('Active'), 'check'],
  failing: ['bad', t('Failing'), 'alert'],
  waiting: ['warn', t('Waiting'), 'clock'],
  suspended: ['bad', t('Suspended'), 'alert'],
  paused: ['warn', t('Paused'), 'pause'],
  disabled: ['plain', t('Disabled'), 'ban'],
};

/** @param {Status} status */
export function statusBadge(status) {
  const { tone, label, icon } = STATUSES[status];

  return badge(tone, label, icon);
}

/** @type {(endpoint: Endpoint) => HTMLElement} */
export const stateBadge = ({ url, lane }) =>
  url || lane.state !== 'healthy' ? badge(...STATES[lane.state]) : badge('plain', t('No URL'));

/** @type {(message: Message) => HTMLElement | null} */
export const testBadge = ({ test }) => (test ? badge('info', t('Test')) : null);

/**
 * What is wrong with it, unless it is only that somebody has paused or disabled it.
 * @param {Endpoint} endpoint
 */
export function troubleOf({ lane, disabledReason, disabled, paused }) {
  const reason = disabled || paused ? disabledReason : lane.reason;

  return reason && lane.state !== 'healthy' ? causeOfReason(reason) : null;
}

/** @type {(endpoint: { id: string, url: string | null }) => string} */
export const endpointName = ({ id, url }) =>
  url || (id === 'default' ? t('Default URL') : t('Deleted endpoint'));

/** @type {(endpoint: Endpoint, most?: number) => HTMLElement} */
export const subscriptions = ({ eventTypes }, most = Infinity) => {
  if (!eventTypes) return muted(t('All events'));

  const more = eventTypes.length - most;
  return chips(more > 0 ? [...eventTypes.slice(0, most), `+${more}`] : eventTypes);
};
