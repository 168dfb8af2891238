// Says that a file is too large as soon as it is chosen. The server would refuse it too.
for (const input of document.querySelectorAll("input[data-most]")) {
  input.addEventListener("change", () => {
    input.setCustomValidity(input.files[0]?.size > Number(input.dataset.most) ? input.dataset.refusal : "");
    if (input.validity.customError) input.reportValidity();
  });
}
