// The controls above a list. Each keeps its value in the address, and has the list load again.

import { div, h, span, swap } from '../lib/dom.js';
import { DAY, HOUR, localInput, MINUTE } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { here, hereWith } from '../lib/location.js';
import { empty } from '../ui/blocks.js';
import { linkButton } from '../ui/buttons.js';
import { input, select } from '../ui/form.js';

/**
 * @import { Content } from '../lib/dom.js'
 * @import { Query } from '../lib/location.js'
 * @import { EventType } from '../lib/types.js'
 * @import { Live } from '../ui/live.js'
 * @typedef {(changes: Query) => void} Apply
 */

/** @type {Record<string, [label: string, ms: number]>} */
export const PERIODS = {
  '15m': [t('Last 15 minutes'), 15 * MINUTE],
  '1h': [t('Last hour'), HOUR],
  '24h': [t('Last 24 hours'), DAY],
  '7d': [t('Last 7 days'), 7 * DAY],
  '30d': [t('Last 30 days'), 30 * DAY],
};

/** @type {(list: Live) => Apply} */
export const applier = (list) => (changes) => {
  history.replaceState(null, '', hereWith({ ...changes, page: null }));
  list.refresh();
};

/** @type {(name: string, label: string, choices: [string, string][], apply: Apply) => HTMLElement} */
export const choiceFilter = (name, label, choices, apply) =>
  select(name, choices, here().query[name], {
    'aria-label': label,
    change: ({ target }) => apply({ [name]: target.value }),
  });

/**
 * A type need not be in the catalogue, so this only suggests.
 * @type {(types: EventType[], apply: Apply) => Content}
 */
export const typeFilter = (types, apply) => [
  input('type', here().query.type, {
    type: 'search',
    list: 'event-types',
    placeholder: t('Event type'),
    'aria-label': t('Event type'),
    input: ({ target }) => apply({ type: target.value.trim() }),
  }),
  h(
    'datalist',
    { id: 'event-types' },
    types.map(({ name }) => new Option(name)),
  ),
];

/** @param {Apply} apply */
export function timeFilter(apply) {
  const range = span('range');

  /** @type {(name: string, label: string) => HTMLElement} */
  const bound = (name, label) =>
    h(
      'label',
      {},
      label,
      input(name, localInput(here().query[name]), {
        type: 'datetime-local',
        change: ({ target }) =>
          apply({ [name]: target.value && new Date(target.value).toISOString() }),
      }),
    );
  const showRange = () =>
    swap(
      range,
      here().query.period === 'custom' && [bound('after', t('From')), bound('before', t('Until'))],
    );

  /** @type {[string, string][]} */
  const periods = Object.entries(PERIODS).map(([name, [label]]) => [name, label]);

  showRange();
  return [
    choiceFilter(
      'period',
      t('Time'),
      [['', t('Any time')], ...periods, ['custom', t('Between…')]],
      (changes) => {
        apply({ ...changes, after: null, before: null });
        showRange();
      },
    ),
    range,
  ];
}

/** The API's parameters for the type and the time. */
export function historyQuery() {
  const { type, period, after, before } = here().query;
  const length = PERIODS[period]?.[1];

  return {
    event_types: type,
    after: length ? new Date(Date.now() - length).toISOString() : after,
    before,
  };
}

/** @type {(...controls: Content[]) => HTMLElement} */
export const filterBar = (...controls) =>
  div('filters', ...controls, span('live', span('pulse'), t('Live')));

/** @type {(otherwise: Content) => Content} */
export const unlessFiltered = (otherwise) =>
  Object.keys(here().query).length > 0
    ? empty('search', t('Nothing matches'), '', linkButton(t('Clear filters'), here().route))
    : otherwise;
