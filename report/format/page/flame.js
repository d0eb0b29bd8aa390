// flame.js - a flame graph of weighted stacks, callers above callees.

const FLAME_HEIGHT = 24;
// Narrower boxes could not be seen, and leaving them out bounds the work.
const MIN_FLAME_SHARE = 0.004;

/**
 * @typedef {{weight: number, frames: number[]}} FlameItem
 * @typedef {{id: string, name: string, user: boolean, weight: number, parent?: FlameBox,
 *            children: Map<string, FlameBox>, items: FlameItem[]}} FlameBox
 *   items are those whose stacks end in the box.
 * @typedef {{root: FlameBox, boxes: Map<string, FlameBox>}} FlameGraph boxes are by id
 */

/**
 * @param {string} prefix of the ids of its boxes @param {string} name of its root
 * @param {FlameItem[]} items
 * @returns {FlameGraph}
 */
function buildFlameGraph(prefix, name, items) {
	const boxes = new Map();
	const addBox = (/** @type {Partial<FlameBox>} */ members) => {
		const box = { id: `${prefix}-${boxes.size}`, weight: 0, children: new Map(), items: [], ...members };

		boxes.set(box.id, box);
		box.parent?.children.set(box.name, box);
		return box;
	};
	const root = addBox({ name, user: false });
	// Where nothing is the user's, nothing is played down.
	const hasUser = items.some((item) => item.frames.some((index) => allFrames[index].user));

	for (const item of items) {
		let box = root;

		root.weight += item.weight;
		for (const frame of item.frames.map((index) => allFrames[index]).reverse()) {
			const label = frameLabel(frame);

			// Calls within a module that has no symbols make one box.
			if (!frame.name && label === box.name)
				continue;
			box = box.children.get(label) ?? addBox({ name: label, user: frame.user || !hasUser, parent: box });
			box.weight += item.weight;
		}
		box.items.push(item);
	}
	return { root, boxes };
}

/** Heaviest first. @param {FlameBox} top @returns {FlameItem[]} */
function itemsUnder(top) {
	const boxes = [top];

	for (const box of boxes)
		for (const child of box.children.values())
			boxes.push(child);
	return sortBy(boxes.flatMap((box) => box.items), (item) => item.weight);
}

/** The box that the address zooms to, if it is of this graph. @param {FlameGraph} graph */
const zoomedBox = (graph) => graph.boxes.get(address.zoom);

/** Draws the zoomed box at full width, under its callers.
 * @param {FlameGraph} graph @param {(weight: number) => string} format */
function drawFlameGraph(graph, format) {
	const focus = zoomedBox(graph) ?? graph.root;
	const picture = make("div.graph");
	const callers = [];
	const drawBox = (/** @type {{box: FlameBox, depth: number, left: number}} */ { box, depth, left }) => {
		const label = `${box.name} (${format(box.weight)})`;
		const button = make(`button.flame.${box.user ? "user" : ""}.${depth < callers.length ? "caller" : ""}`, label);
		const hue = sumOf([...box.name], (letter) => letter.charCodeAt(0)) % 40 + 8;

		Object.assign(button, { id: box.id, title: label, ariaCurrent: String(box.id === address.zoom) });
		button.style.cssText = `top: ${depth * FLAME_HEIGHT}px; height: ${FLAME_HEIGHT}px; left: ${100 * left}%; ` +
			`width: ${100 * Math.min(box.weight / focus.weight, 1)}%; --hue: ${hue}`;
		button.onclick = () => {
			go({ zoom: box.id });
			byId(box.id).focus();
		};
		picture.append(button);
		picture.style.height = `${(depth + 1) * FLAME_HEIGHT}px`;
	};

	for (let box = focus.parent; box; box = box.parent)
		callers.unshift(box);
	callers.forEach((box, depth) => drawBox({ box, depth, left: 0 }));

	const pending = [{ box: focus, depth: callers.length, left: 0 }];

	for (let { box, depth, left } of pending) {
		drawBox({ box, depth, left });
		for (const child of sortBy([...box.children.values()], ({ weight }) => weight)) {
			if (child.weight / focus.weight >= MIN_FLAME_SHARE)
				pending.push({ box: child, depth: depth + 1, left });
			left += child.weight / focus.weight;
		}
	}
	return make("div.viewport", picture);
}
