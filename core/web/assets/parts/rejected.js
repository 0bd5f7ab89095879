import { send } from '../lib/api.js';
import { t } from '../lib/i18n.js';
import { go, path } from '../lib/location.js';
import { button } from '../ui/buttons.js';
import { toast } from '../ui/toast.js';

/** @param {string} id of a rejected event */
export function retryButton(id) {
  async function retry() {
    await send('POST', path`/rejected/${id}/retry`);
    toast(t('Queued again. If it is rejected, it comes back here.'));
    go('#/rejected');
  }

  return button(t('Retry'), retry, { icon: 'retry' });
}
