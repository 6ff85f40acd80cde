// Every page works without this.

for (const button of document.querySelectorAll("button[data-copies]")) {
  // Browsers offer the clipboard only over HTTPS and on localhost.
  button.hidden = !navigator.clipboard;
  const label = button.textContent;
  button.addEventListener("click", async () => {
    await navigator.clipboard.writeText(document.getElementById(button.dataset.copies).textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = label), 2000);
  });
}

// Another tab may have finished set-up since this one was loaded, and GitHub would make a second App.
document.querySelector("form[data-review]")?.addEventListener("submit", async (event) => {
  const form = event.target;
  event.preventDefault();
  const reply = await fetch(form.dataset.review, { signal: AbortSignal.timeout(3000) }).catch(() => null);
  if (reply?.status === 403 || reply?.status === 404) location.replace(form.dataset.review);
  else form.submit();
});
