// main.js - show the view that the address names.

/** The findings keep their controls from one drawing to the next; the others are drawn afresh.
 * @type {Object<string, () => HTMLElement[]>} */
const VIEWS = { leaks: drawLeaks, profile: drawProfile, heap: drawHeap, processes: drawProcesses };

function showView() {
	const view = byId(`view-${address.view}`);

	for (const section of document.querySelectorAll("section"))
		section.hidden = section !== view;
	for (const link of document.querySelectorAll("nav a"))
		link.ariaCurrent = String(link.hash === `#${address.view}`);
	if (address.view === "findings")
		drawFindings();
	else
		view.replaceChildren(...VIEWS[address.view]());
	view.querySelector(".flame[aria-current=true]")?.scrollIntoView({ block: "nearest" });
}

// The other views' choices stay in the address, and are there on return.
for (const link of document.querySelectorAll("nav a"))
	link.onclick = (event) => {
		if (event.ctrlKey || event.metaKey || event.shiftKey)
			return;
		event.preventDefault();
		go({ view: link.hash.slice(1) });
	};
document.title = `${byId("verdict").textContent}: ${document.title}`;
listenToFilters();
listenToList();
addEventListener("hashchange", readAddress);
readAddress();
