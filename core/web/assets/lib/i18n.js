// The language. A text is written in English where it is used, and pt-BR.js has it in Portuguese.

import { portuguese } from './pt-BR.js';

export const LANGUAGES = { en: 'English', 'pt-BR': 'Português' };

const spoken = navigator.languages.filter((tag) => /^(en|pt)\b/.test(tag));
const wanted = localStorage.getItem('language') ?? spoken[0] ?? 'en';

export const language = wanted.startsWith('pt') ? 'pt-BR' : 'en';

/** For dates and numbers: the browser's own variety of the language, if it has one. */
export const locale = spoken.find((tag) => tag.startsWith(language.slice(0, 2))) ?? language;

/** @param {string} chosen */
export function chooseLanguage(chosen) {
  localStorage.setItem('language', chosen);
  location.reload();
}

/**
 * @param {keyof typeof portuguese} english
 * @param {Record<string, string | number>} values for each {name}
 */
export function t(english, values = {}) {
  const text = language === 'en' ? english : portuguese[english];

  return text.replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}
