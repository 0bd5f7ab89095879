// A chart of periods of time. The drawing stretches to its box, and so the labels are outside it.

import { div, h, span, styled, svg, swap } from '../lib/dom.js';
import { hourAndMinute, MINUTE, timeOfDay } from '../lib/format.js';

/**
 * @import { Period } from '../lib/types.js'
 *
 * @typedef {object} Series
 * @property {string} label
 * @property {'accent' | 'good' | 'bad' | 'warn' | 'plain'} colour
 * @property {'bars' | 'line' | 'area'} shape
 * @property {(period: Period) => number | null} value
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {Period[]} periods
 * @property {number} stepMs the width of a whole period
 * @property {Series[]} series
 * @property {(value: number) => string} format
 * @property {(value: number) => string} formatAxis
 * @property {boolean} [isLogarithmic] so that one timeout does not flatten all else
 *
 * @typedef {{ x: number, y: number | null }} Point  in hundredths of the box, from its top left
 * @typedef {(values: number[]) => { ticks: number[], share: (value: number) => number }} Scale
 */

const TIME_LABELS = [0, 0.5, 1];

/** A young gateway's few periods are spread out, but over no fewer places than this. */
const FEWEST_PLACES = 24;

/**
 * A round number no lower than `value`, whose half is round and whole too.
 * @param {number} value
 */
function ceiling(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  const factor = [2, 4, 6, 8, 10].find((candidate) => candidate * power >= value) ?? 10;

  return factor * power;
}

/** @type {Scale} */
function linear(values) {
  const top = ceiling(Math.max(0, ...values));

  return { ticks: [top, top / 2, 0], share: (value) => value / top };
}

/** @type {Scale} */
function logarithmic(values) {
  const top = ceiling(Math.max(100, ...values));
  const ratio = top > 400 * Math.min(...values) ? 100 : 10;
  const bottom = top / ratio ** 2;

  return {
    ticks: [top, top / ratio, bottom],
    share: (value) => Math.log(Math.max(value, bottom) / bottom) / Math.log(top / bottom),
  };
}

/** @type {(points: Point[], width: number) => string} */
const bars = (points, width) =>
  points.map(({ x, y }) => `M${x - width / 2},100V${y ?? 100}h${width}V100z`).join('');

/**
 * It breaks where there is no value. A point on its own is drawn as a dot.
 * @type {(points: Point[]) => string}
 */
const line = (points) =>
  points
    .map(({ x, y }, i) => {
      if (y === null) return '';
      return i > 0 && points[i - 1].y !== null ? `L${x},${y}` : `M${x},${y}h0`;
    })
    .join('');

/**
 * @param {Series} series
 * @param {Point[]} points
 * @param {number} width of a period
 */
function draw({ shape, colour }, points, width) {
  /** @type {(kind: string, d: string) => SVGElement} */
  const path = (kind, d) => svg('path', { class: `${kind} ${colour}`, d });

  if (shape === 'bars') return path('bars', bars(points, 0.72 * width));
  if (shape === 'line' || points.length === 0) return path('line', line(points));
  return [path('area', `${line(points)}V100H${points[0].x}z`), path('line', line(points))];
}

/** @type {(series: Series) => HTMLElement} */
const key = ({ label, colour }) => span('key', span(`swatch ${colour}`), label);

/**
 * Shows one period's values, chosen with the pointer or the arrow keys.
 * @param {HTMLElement} plot
 * @param {Chart} chart
 * @param {number[]} places of the periods
 */
function makeInspectable(plot, { periods, series, format }, places) {
  const cursor = div('cursor');
  const tip = h('div', { class: 'tip', 'aria-live': 'polite' });
  let chosen = periods.length - 1;

  /** @param {number} index */
  function choose(index) {
    chosen = Math.max(0, Math.min(index, periods.length - 1));

    const [period, x] = [periods[chosen], places[chosen]];
    const rows = series.map((one) => {
      const value = one.value(period);
      return div('tip-row', key(one), h('strong', {}, value === null ? '–' : format(value)));
    });

    swap(tip, div('muted', `${timeOfDay(period.since)} – ${timeOfDay(period.until)}`), rows);
    styled(cursor, { left: `${x}%` });
    styled(tip, x < 50 ? { left: `${x}%`, right: '' } : { left: '', right: `${100 - x}%` });
  }

  /** @param {PointerEvent} event */
  function point(event) {
    const box = plot.getBoundingClientRect();
    const distances = places.map((x) =>
      Math.abs(x - (100 * (event.clientX - box.left)) / box.width),
    );

    choose(distances.indexOf(Math.min(...distances)));
  }

  plot.append(cursor, tip);
  plot.tabIndex = 0;
  plot.addEventListener('pointermove', point);
  plot.addEventListener('pointerdown', point);
  plot.addEventListener('focus', () => choose(chosen));
  plot.addEventListener('keydown', ({ key: pressed }) => {
    if (pressed === 'ArrowLeft') choose(chosen - 1);
    if (pressed === 'ArrowRight') choose(chosen + 1);
  });
}

/** @param {Chart} chart */
export function chart(chart) {
  const { title, periods, stepMs, series, formatAxis } = chart;
  const last = periods.at(-1);
  const end = last ? Date.parse(last.since) + stepMs : Date.now();
  const count = Math.max(periods.length, FEWEST_PLACES);
  const [width, spanMs] = [100 / count, count * stepMs];
  const places = periods.map((_, i) => 100 - (periods.length - i - 0.5) * width);
  const label = spanMs < 10 * MINUTE ? timeOfDay : hourAndMinute;
  const values = series.flatMap((one) => periods.flatMap((period) => one.value(period) ?? []));
  const { ticks, share } = (chart.isLogarithmic ? logarithmic : linear)(values);

  const shapes = series.map((one) => {
    const points = periods.map((period, i) => {
      const value = one.value(period);
      return { x: places[i], y: value === null ? null : 100 - 100 * share(value) };
    });
    return draw(one, points, width);
  });
  const plot = h(
    'div',
    { class: 'plot', role: 'group', 'aria-label': title },
    svg(
      'svg',
      { viewBox: '0 0 100 100', preserveAspectRatio: 'none', 'aria-hidden': 'true' },
      svg('path', { class: 'grid', d: 'M0,0H100M0,50H100M0,100H100' }),
      shapes,
    ),
  );

  if (last) makeInspectable(plot, chart, places);
  return div(
    'chart',
    div('legend', series.map(key)),
    div(
      'y-axis',
      ticks.map((value) => span('', formatAxis(value))),
    ),
    plot,
    div(
      'x-axis',
      TIME_LABELS.map((part) => span('', label(end - (1 - part) * spanMs))),
    ),
  );
}
