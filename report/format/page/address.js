// address.js - all that the reader has chosen is in the address, so links, reload and Back work:
//
//   #findings?q=parser&kind=leak&sort=bytes&finding=7c627c9e49090f9a
//
// A control changes the address, and the view is then drawn from the address alone.

/** @typedef {Object<string, string>} Address "view", and the parameters that are not empty */

/** @type {Address} */
let address = {};

/** @param {Address} changes an empty value removes its parameter @returns {Address} */
const addressWith = (changes) =>
	Object.fromEntries(Object.entries({ ...address, ...changes }).filter(([, value]) => value));

/** @param {Address} target */
function formatAddress({ view, ...parameters }) {
	const query = String(new URLSearchParams(parameters));

	return `#${view}${query && "?"}${query}`;
}

function readAddress() {
	const [, view, query] = location.hash.match(/^#?([^?]*)(.*)/);

	address = { ...Object.fromEntries(new URLSearchParams(query)),
		view: byId(`view-${view}`) ? view : "findings" };
	showView();
}

/**
 * @param {Address} changes
 * @param {"push"|"replace"|"none"} entry what becomes of it in the browser's history
 */
function go(changes, entry = "push") {
	address = addressWith(changes);

	const hash = formatAddress(address);

	if (entry !== "none" && hash !== location.hash)
		history[`${entry}State`](null, "", hash);
	showView();
}

/** @param {Address} changes @param {...(Node|string)} children */
function drawLink(changes, ...children) {
	return Object.assign(make("a", ...children), { href: formatAddress(addressWith(changes)) });
}
