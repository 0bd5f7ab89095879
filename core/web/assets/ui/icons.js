// Line icons, each one path on a grid of 16.

import { svg } from '../lib/dom.js';

const RING = 'M14 8A6 6 0 1 1 2 8a6 6 0 0 1 12 0';

const PATHS = {
  alert: 'M8 2.2 1.8 13.3h12.4zM8 6.5v3M8 11.4v.1',
  apps: 'M2.5 2.5h4.2v4.2H2.5zM9.3 2.5h4.2v4.2H9.3zM2.5 9.3h4.2v4.2H2.5zM9.3 9.3h4.2v4.2H9.3z',
  ban: `${RING}M3.8 3.8l8.4 8.4`,
  chart: 'M2 2.5v11h12M4.8 10l2.7-3.5 2.3 2 3.7-4.5',
  check: 'm3.2 8.5 3.2 3.2 6.4-7.2',
  chevron: 'm6 3.5 4.5 4.5L6 12.5',
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  close: 'm4 4 8 8M12 4l-8 8',
  copy: 'M5.8 5.8h7.7v7.7H5.8zM10.2 3.6V2.5H2.5v7.7h1.1',
  download: 'M8 2.5v7.7M4.8 7.2 8 10.4l3.2-3.2M2.8 13.5h10.4',
  exit: 'M6.5 2.5h-4v11h4M10.5 5l3 3-3 3M13.5 8h-7',
  eye: 'M1.5 8S3.9 3.5 8 3.5 14.5 8 14.5 8 12.1 12.5 8 12.5 1.5 8 1.5 8zM9.8 8a1.8 1.8 0 1 1-3.6 0 1.8 1.8 0 0 1 3.6 0',
  globe: `${RING}M2 8h12M8 2c-3 3.3-3 8.7 0 12M8 2c3 3.3 3 8.7 0 12`,
  inbox: 'M2 9l1.8-6h8.4L14 9v4H2zM2 9h3.4l.9 1.6h3.4l.9-1.6H14',
  info: `${RING}M8 7.5V11M8 5.2v.1`,
  mail: 'M2 3.5h12v9H2zM2 4.5 8 9l6-4.5',
  menu: 'M2.5 4h11M2.5 8h11M2.5 12h11',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  play: 'M4.5 3v10l8-5z',
  plug: 'M5.8 2v3M10.2 2v3M3.8 5h8.4v2.5a4.2 4.2 0 0 1-8.4 0zM8 11.7V14',
  plus: 'M8 3v10M3 8h10',
  retry: 'M13.2 9.3A5.4 5.4 0 1 1 12.6 5.2M13.2 2v3.6H9.6',
  search: 'M11.5 7a4.5 4.5 0 1 1-9 0 4.5 4.5 0 0 1 9 0M10.3 10.3 13.8 13.8',
  send: 'M14 2 2 6.6l4.9 2.5L9.4 14zM14 2 6.9 9.1',
  share: 'M9.5 2.5h4v4M13.5 2.5 7.5 8.5M12 9.5v4H2.5V4h4',
  sliders: 'M2.5 5h11M2.5 11h11M6 3v4M10 9v4',
  tag: 'M2.5 2.5h5.2l6 6-5.2 5.2-6-6zM5.4 5.4h.1',
  trash: 'M2.8 4.3h10.4M6.2 4.3V2.5h3.6v1.8M4.2 4.3l.6 9.2h6.4l.6-9.2',
};

/** @typedef {keyof typeof PATHS} IconName */

/** @type {(name: IconName) => SVGElement} */
export const icon = (name) =>
  svg(
    'svg',
    { class: 'icon', viewBox: '0 0 16 16', 'aria-hidden': 'true' },
    svg('path', { d: PATHS[name] }),
  );
