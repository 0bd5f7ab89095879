import { applicationHeader, getApplication } from '../parts/application.js';
import { deliveryList } from '../parts/deliveries.js';

/** @import { Visit } from '../lib/types.js' */

/** @param {Visit} visit */
export default async function deliveries({ app, signal }) {
  const [application, list] = await Promise.all([getApplication(app), deliveryList(signal, app)]);

  return [applicationHeader(application), list];
}
