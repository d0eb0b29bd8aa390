// main.js - show the view that the address names. Each is drawn when it is first shown.

const undrawn = new Map([["findings", drawFindings], ["leaks", drawLeaks], ["heap", drawHeap],
	["processes", drawProcesses]]);

function showView() {
	const name = byId(`view-${location.hash.slice(1)}`) ? location.hash.slice(1) : "findings";
	const view = byId(`view-${name}`);

	for (const section of document.querySelectorAll("section"))
		section.hidden = section !== view;
	for (const link of document.querySelectorAll("nav a"))
		link.setAttribute("aria-current", String(link.hash === `#${name}`));
	undrawn.get(name)?.(view);
	undrawn.delete(name);
}

document.title = `${byId("verdict").textContent}: ${document.title}`;
addEventListener("hashchange", showView);
showView();
