// The operator's first page: this node's recent traffic, and the endpoints in trouble.

import { get } from '../lib/api.js';
import { div, h, span } from '../lib/dom.js';
import { compact, duration, number, percent, SECOND } from '../lib/format.js';
import { t } from '../lib/i18n.js';
import { addresses, go, here, hereWith } from '../lib/location.js';
import { endpointName, stateBadge, troubleOf } from '../parts/status.js';
import { breakable, countdown, empty, muted, pageHeader, section } from '../ui/blocks.js';
import { segments } from '../ui/buttons.js';
import { chart } from '../ui/chart.js';
import { list } from '../ui/list.js';
import { live } from '../ui/live.js';

/**
 * @import { Application, Endpoint, Period, Visit } from '../lib/types.js'
 * @import { Series } from '../ui/chart.js'
 * @import { Column } from '../ui/table.js'
 * @typedef {{ total: Period, steps: Period[], stepMs: number, sharedQueue: boolean }} Traffic
 * @typedef {{ title: string, figure: string, note: string, series: Series[], isTime?: boolean }} Panel
 */

/** @type {[name: string, label: string][]} */
const WINDOWS = [
  ['10m', t('10 minutes')],
  ['1h', t('1 hour')],
  ['24h', t('24 hours')],
];

/** @type {(ms: number | null) => string} */
const time = (ms) => (ms === null ? '–' : duration(ms));

/** @type {(total: Period) => Panel[]} */
const panels = ({ published, succeeded, failed, exhausted, durationMs, backlog, lagMs }) => [
  {
    title: t('Throughput'),
    figure: number(succeeded),
    note: t('delivered · {count} published', { count: number(published) }),
    series: [
      { label: t('Delivered'), colour: 'accent', shape: 'bars', value: (p) => p.succeeded },
      { label: t('Published'), colour: 'plain', shape: 'line', value: (p) => p.published },
    ],
  },
  {
    title: t('Failures'),
    figure: failed + succeeded > 0 ? percent(failed / (failed + succeeded)) : '–',
    note: t('of attempts · {count} given up', { count: number(exhausted) }),
    series: [
      { label: t('Failed attempts'), colour: 'warn', shape: 'bars', value: (p) => p.failed },
      { label: t('Given up'), colour: 'bad', shape: 'bars', value: (p) => p.exhausted },
    ],
  },
  {
    title: t('Latency'),
    figure: time(durationMs.p50),
    note: t('median response · p99 {time}', { time: time(durationMs.p99) }),
    isTime: true,
    series: [
      { label: 'p99', colour: 'plain', shape: 'line', value: (p) => p.durationMs.p99 },
      { label: 'p95', colour: 'warn', shape: 'line', value: (p) => p.durationMs.p95 },
      { label: 'p50', colour: 'accent', shape: 'line', value: (p) => p.durationMs.p50 },
    ],
  },
  {
    title: t('Backlog'),
    figure: number(backlog),
    note:
      lagMs >= SECOND
        ? t('waiting · sending is {time} behind', { time: duration(lagMs) })
        : t('waiting · sending is on time'),
    series: [
      { label: t('Deliveries waiting'), colour: 'accent', shape: 'area', value: (p) => p.backlog },
    ],
  },
];

/** @param {Traffic} traffic */
function charts({ total, steps, stepMs, sharedQueue }) {
  const cards = panels(total).map(({ title, figure, note, series, isTime }) =>
    h(
      'section',
      { class: 'card panel' },
      h('h2', {}, title),
      h('p', {}, span('figure', figure), muted(note)),
      chart({
        title,
        series,
        stepMs,
        periods: steps,
        format: isTime ? duration : number,
        isLogarithmic: isTime,
        formatAxis: isTime ? duration : compact,
      }),
    ),
  );
  const scope = sharedQueue
    ? t('The traffic of this node alone, since it started. The backlog is that of all nodes.')
    : t('The charts begin when the gateway starts.');

  return [div('panels', cards), h('p', { class: 'hint' }, scope)];
}

/** @type {Column<{ application: Application, endpoint: Endpoint }>[]} */
const TROUBLE = [
  { title: t('Status'), kind: 'aside', cell: ({ endpoint }) => stateBadge(endpoint) },
  {
    title: t('Endpoint'),
    kind: 'main wide',
    cell: ({ application, endpoint }) => [
      breakable(endpointName(endpoint)),
      span('below', application.name),
    ],
  },
  { title: t('Reason'), cell: ({ endpoint }) => troubleOf(endpoint)?.title },
  {
    title: t('Began'),
    kind: 'end',
    cell: ({ endpoint: { lane } }) => lane.failingSince && muted(countdown(lane.failingSince)),
  },
];

/** @param {Visit} visit */
export default async function overview({ signal }) {
  const [window] = WINDOWS.find(([name]) => name === here().query.window) ?? WINDOWS[0];
  const [traffic, trouble] = await Promise.all([
    live(signal, () => get('/overview/traffic', { window }), charts, 5 * SECOND),
    list(signal, {
      route: '/overview/trouble',
      columns: TROUBLE,
      addressOf: ({ application, endpoint }) => addresses.endpoint(application.id, endpoint.id),
      whenEmpty: () => empty('check', t('All is well'), t('No endpoint is failing now.')),
    }),
  ]);

  return [
    pageHeader({
      title: t('Overview'),
      actions: segments(t('Time'), WINDOWS, window, (name) => go(hereWith({ window: name }))),
    }),
    traffic.node,
    section({ title: t('Endpoints in trouble') }, trouble.node),
  ];
}
