// Runs before the first paint, so that the wrong theme never flashes. The CSP allows no inline script.
document.documentElement.dataset.theme = localStorage.getItem("quor.theme") ?? "system";
