// Who serves this page: a host, or the console that stands in front of a whole cluster.

/** @typedef {{ console: boolean, pairing: boolean, demo: boolean }} Site */

/** @returns {Promise<Site>} */
export async function loadSite() {
  return (await fetch("site.json")).json();
}

/**
 * An address beside the viewer's folder, under whatever prefix a proxy adds.
 * @param {string} path
 */
export const beside = (path) => new URL(`../${path}`, location.href).href;

/** The host that serves this page. */
export const ownHost = () => beside("").replace(/^http/, "ws").replace(/\/$/, "");

/** @param {string} route @param {unknown} url */
const relayed = (route, url) => beside(`relay/${route}?url=${encodeURIComponent(String(url))}`);

/** The client's options for reaching hosts by way of the console. */
export const THROUGH_CONSOLE = {
  WebSocket: class extends WebSocket {
    /** @param {string} url @param {string} subprotocol */
    constructor(url, subprotocol) {
      super(relayed("socket", url).replace(/^http/, "ws"), subprotocol);
    }
  },
  /** @type {typeof fetch} */
  fetch: (url, options) => fetch(relayed("mesh", url), options),
};
