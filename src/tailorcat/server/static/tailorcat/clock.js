// The visible clock. It counts down from the seconds that the server gave, and never reads the time of day.

const SPOKEN_AT = [15, 60, 300, 600];

function reading(seconds) {
  const two = (number) => String(number).padStart(2, "0");
  const minutes = Math.floor(seconds / 60);
  return `${minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`}:${two(seconds % 60)}`;
}

export class Clock {
  // `warn` is called once as each of SPOKEN_AT is passed, and `atZero` at every tick once time is up.
  constructor(warn, atZero) {
    Object.assign(this, { warn, atZero, face: null, last: 0 });
    setInterval(() => this.tick(), 250);
  }

  // Follow the clock of a new page, if it has one.
  attach(face) {
    this.face = face;
    if (face) this.set(Number(face.dataset.seconds));
  }

  set(seconds) {
    this.zero = performance.now() + seconds * 1000;
  }

  tick() {
    if (!this.face) return;
    const left = Math.max(0, Math.ceil((this.zero - performance.now()) / 1000));
    const passed = SPOKEN_AT.find((mark) => left <= mark && mark < this.last);
    if (passed && left) this.warn(passed);
    this.last = left;
    const digits = this.face.querySelector("b");
    if (digits.textContent !== reading(left)) digits.textContent = reading(left);
    if (left <= Number(this.face.dataset.from)) this.face.hidden = false;
    this.face.classList.toggle("short", left <= 60);
    if (!left) this.atZero();
  }
}
