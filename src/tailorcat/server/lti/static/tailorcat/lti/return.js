// Hands the chosen test back to the platform. Without JavaScript, the form's button does.
document.getElementById("back").submit();
