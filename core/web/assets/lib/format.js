// Numbers, durations and times, in the reader's language and time zone.

import { locale } from './i18n.js';

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @type {{ size: number, symbol: string, name: Intl.RelativeTimeFormatUnit }[]} */
const UNITS = [
  { size: DAY, symbol: 'd', name: 'day' },
  { size: HOUR, symbol: 'h', name: 'hour' },
  { size: MINUTE, symbol: 'min', name: 'minute' },
  { size: SECOND, symbol: 's', name: 'second' },
];

/** @type {(options: Intl.NumberFormatOptions) => (value: number) => string} */
const numbers = (options) => new Intl.NumberFormat(locale, options).format;

/**
 * A format is slow to make, so it waits for its first use.
 * @type {(options: Intl.DateTimeFormatOptions) => (time: string | number) => string}
 */
const times = (options) => {
  /** @type {Intl.DateTimeFormat | undefined} */
  let format;
  return (time) => {
    format ??= new Intl.DateTimeFormat(locale, options);
    return format.format(new Date(time));
  };
};

export const number = numbers({ maximumFractionDigits: 1 });
export const compact = numbers({ notation: 'compact', maximumFractionDigits: 1 });
export const percent = numbers({ style: 'percent', maximumFractionDigits: 1 });

export const day = times({ dateStyle: 'medium' });
export const hourAndMinute = times({ timeStyle: 'short' });
export const timeOfDay = times({ timeStyle: 'medium' });
export const fullTime = times({ dateStyle: 'medium', timeStyle: 'long' });

const inThisYear = times({
  month: 'short',
  day: 'numeric',
  hour: '2-digit',
  minute: '2-digit',
  second: '2-digit',
});

/** @param {string} time */
export function moment(time) {
  const isThisYear = new Date(time).getFullYear() === new Date().getFullYear();

  return isThisYear ? inThisYear(time) : `${day(time)}, ${timeOfDay(time)}`;
}

/**
 * As in "250 ms", "1.5 s" and "32 h 36 min".
 * @param {number} ms
 */
export function duration(ms) {
  if (ms > 0 && ms < 0.1) return `< ${number(0.1)} ms`;
  if (ms < SECOND) return `${number(ms < 10 ? ms : Math.round(ms))} ms`;
  if (ms < MINUTE) return `${number(ms / SECOND)} s`;

  const place = UNITS.findIndex((unit) => ms >= (unit.size === DAY ? 2 * DAY : unit.size));
  const [large, small] = [UNITS[place], UNITS[place + 1]];
  const rest = Math.floor((ms % large.size) / small.size);

  return `${Math.floor(ms / large.size)} ${large.symbol}${rest ? ` ${rest} ${small.symbol}` : ''}`;
}

const relatives = new Intl.RelativeTimeFormat(locale, { numeric: 'auto' });

/**
 * As in "in 5 minutes".
 * @param {string} time
 */
export function relative(time) {
  const ms = Date.parse(time) - Date.now();
  const unit = UNITS.find(({ size }) => Math.abs(ms) >= size) ?? UNITS[UNITS.length - 1];

  return relatives.format(Math.round(ms / unit.size), unit.name);
}

/** @type {(bytes: number) => string} */
export const size = (bytes) =>
  bytes < 1024 ? `${number(bytes)} B` : `${number(bytes / 1024)} KiB`;

/**
 * The value of an <input type="datetime-local">.
 * @param {string | number} time
 */
export function localInput(time) {
  const date = new Date(time);

  if (Number.isNaN(date.getTime())) return '';
  return new Date(date.getTime() - date.getTimezoneOffset() * MINUTE).toISOString().slice(0, 16);
}
