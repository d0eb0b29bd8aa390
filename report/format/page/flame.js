// flame.js - leaked bytes by allocation stack, callers above callees.

const FLAME_HEIGHT = 26;
// Narrower boxes could not be seen, and leaving them out bounds the work.
const MIN_FLAME_SHARE = 0.004;

/**
 * @typedef {{name: string, user: boolean, bytes: number, parent?: FlameNode,
 *            children: Map<string, FlameNode>}} FlameNode
 */

/** @returns {FlameNode} */
function buildFlameTree() {
	const root = { name: "all leaks", user: false, bytes: 0, children: new Map() };

	for (const { leak, state, stacks } of report.findings) {
		if (!leak || state === "fixed")
			continue;

		const frames = stacks.find((stack) => stack.alloc)?.frames ?? [];
		let node = root;

		root.bytes += leak.bytes;
		for (const index of [...frames].reverse()) {
			const frame = allFrames[index];
			const name = frame.name === "???" ? formatPlace(frame) : frame.name;

			if (!node.children.has(name))
				node.children.set(name,
					{ name, user: frame.user, bytes: 0, parent: node, children: new Map() });
			node = node.children.get(name);
			node.bytes += leak.bytes;
		}
	}
	return root;
}

/** @param {FlameNode} node @param {number} depth @param {number} left @param {number} share */
function drawFlameBox(node, depth, left, share) {
	const label = `${node.name} (${formatBytes(node.bytes)})`;
	const box = make(node.user ? "button.flame.user" : "button.flame", label);
	const hue = [...node.name].reduce((sum, letter) => sum + letter.charCodeAt(0), 0) % 40 + 8;

	box.title = label;
	box.style.cssText = `top: ${depth * FLAME_HEIGHT}px; height: ${FLAME_HEIGHT}px; ` +
		`left: ${100 * left}%; width: ${100 * share}%; --hue: ${hue}`;
	box.onclick = () => zoomFlame(node);
	byId("flame").append(box);
}

/** Draws focus at full width, under its callers. @param {FlameNode} focus */
function zoomFlame(focus) {
	const callers = [];

	for (let node = focus.parent; node; node = node.parent)
		callers.unshift(node);
	byId("flame").replaceChildren();
	callers.forEach((node, depth) => drawFlameBox(node, depth, 0, 1));

	const pending = [{ node: focus, depth: callers.length, left: 0 }];

	for (let { node, depth, left } of pending) {
		drawFlameBox(node, depth, left, node.bytes / focus.bytes);
		byId("flame").style.height = `${(depth + 1) * FLAME_HEIGHT}px`;
		for (const child of [...node.children.values()].sort((a, b) => b.bytes - a.bytes)) {
			if (child.bytes / focus.bytes >= MIN_FLAME_SHARE)
				pending.push({ node: child, depth: depth + 1, left });
			left += child.bytes / focus.bytes;
		}
	}
}

/** @param {HTMLElement} view */
function drawLeaks(view) {
	const root = buildFlameTree();
	const flame = make("div");

	if (root.bytes === 0) {
		view.append(make("p.empty", "No leaked bytes to show."));
		return;
	}
	flame.id = "flame";
	view.append(make("h2", `${formatBytes(root.bytes)} leaked`),
		make("p.faint", "Each function lies under its caller; yours are coloured. Click one to zoom."),
		flame);
	zoomFlame(root);
}
