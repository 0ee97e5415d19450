// A key presses the control that names it in `aria-keyshortcuts`.

// Where several cards have the same keys, only the card with the focus hears them.
const reachable = (control) => control.closest("[data-own-keys]")?.contains(document.activeElement) ?? true;

export function listenForKeys() {
  addEventListener("keydown", (event) => {
    if (event.repeat && event.key === "Enter") event.preventDefault();
    const typing = event.target.closest("input, select, dialog");
    if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const named = document.querySelectorAll(`[aria-keyshortcuts="${CSS.escape(event.key.toLowerCase())}"]`);
    const control = [...named].find(reachable);
    if (!control) return;
    event.preventDefault();
    control.click();
  });
}
