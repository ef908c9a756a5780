// Turns each <figure class="player"> into a player for the film that it holds.
(() => {
  'use strict';

  const viewCoordinates = 4;  // A frame starts with the centre and the size of the view.
  const flashSeconds = 0.3;
  const flashColour = '#ff2d1a';
  const smallestRadius = 2;

  // The index of the last of the sorted times that is at most t, or -1.
  function lastBy(times, t) {
    let low = -1, high = times.length;
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (times[middle] <= t) low = middle; else high = middle;
    }
    return low;
  }

  const short = number => String(Number(number.toPrecision(6)));

  // Coordinates in pixels, with y upwards.
  class Film {
    constructor(data) {
      Object.assign(this, data);
      this.tracks = data.tracks.map(differences => {
        let sum = 0;
        return Float64Array.from(differences, d => d === null ? NaN : (sum += d) / data.stepsPerPixel);
      });
      this.start = this.times[0];
      this.end = this.times[this.times.length - 1];
      this.markTimes = this.marks.map(mark => mark.time);
      let first = viewCoordinates;
      for (const shape of this.shapes) {
        shape.first = first;
        first += shape.size;
      }
    }

    value(track, frame) {
      const values = this.tracks[track];
      return values[Math.min(frame, values.length - 1)];
    }

    frameAt(t) {
      const i = lastBy(this.times, t);
      const share = i + 1 < this.times.length
        ? (t - this.times[i]) / (this.times[i + 1] - this.times[i]) : 0;
      return this.tracks.map((_, track) => {
        const from = this.value(track, i), to = this.value(track, i + 1);
        return Number.isNaN(to) ? from : from + share * (to - from);
      });
    }

    // How brightly each shape that was in an event within `fade` before t still glows.
    glowAt(t, fade) {
      const glow = new Map();
      for (let i = lastBy(this.markTimes, t - fade) + 1; this.markTimes[i] <= t; ++i) {
        for (const shape of this.marks[i].lit) glow.set(shape, 1 - (t - this.markTimes[i]) / fade);
      }
      return glow;
    }
  }

  class Picture {
    constructor(canvas, film) {
      const density = Math.max(2, Math.ceil(window.devicePixelRatio));
      canvas.width = film.width * density;
      canvas.height = film.height * density;
      this.film = film;
      this.pen = canvas.getContext('2d');
      this.pen.scale(density, density);
      this.pen.lineJoin = this.pen.lineCap = 'round';
    }

    draw(t, fade) {
      const {film, pen} = this;
      const frame = film.frameAt(t);
      this.left = frame[0] - film.width / 2;
      this.top = frame[1] + film.height / 2;
      pen.fillStyle = '#fff';
      pen.fillRect(0, 0, film.width, film.height);
      this.drawGrid();
      const glow = film.glowAt(t, fade);
      film.shapes.forEach((shape, index) => {
        const at = frame.slice(shape.first, shape.first + shape.size);
        shape.period?.forEach((period, axis) => {
          const pixels = period * film.scale;
          if (pixels > 0) at[axis] -= pixels * Math.floor(at[axis] / pixels);
        });
        if (shape.trail) this.drawTrail(shape, t, at);
        if (shape.kind !== 'line' && at.some(Number.isNaN)) return;
        this.drawShape(shape, at);
        if (!glow.has(index)) return;
        pen.globalAlpha = glow.get(index);
        this.drawShape({...shape, colour: flashColour, fill: null, width: shape.width + 3}, at);
        pen.globalAlpha = 1;
      });
      this.write(`grid ${short(film.grid)}`, 6, film.height - 10, '#777', 11, 'left');
    }

    drawGrid() {
      const {film, pen} = this;
      const step = film.grid * film.scale;
      pen.fillStyle = '#eee';
      for (let x = -this.left % step; x < film.width; x += step) pen.fillRect(x - 0.5, 0, 1, film.height);
      for (let y = this.top % step; y < film.height; y += step) pen.fillRect(0, y - 0.5, film.width, 1);
    }

    drawTrail(shape, t, at) {
      const {film, pen} = this;
      const last = shape.kind === 'circle' ? 0 : shape.size - 2;
      const path = [];
      for (let i = Math.max(0, lastBy(film.times, t - shape.trail)); film.times[i] <= t; ++i) {
        path.push(film.value(shape.first + last, i), film.value(shape.first + last + 1, i));
      }
      path.push(at[last], at[last + 1]);
      pen.globalAlpha = 0.45;
      this.drawShape({kind: 'line', colour: shape.fill ?? shape.colour, width: 1.5}, path);
      pen.globalAlpha = 1;
    }

    drawShape(shape, at) {
      const {pen} = this;
      const x = i => at[i] - this.left, y = i => this.top - at[i + 1];
      if (shape.kind === 'text') return this.write(shape.label, x(0), y(0), shape.colour, 15, 'center');
      pen.beginPath();
      if (shape.kind === 'circle') {
        pen.arc(x(0), y(0), Math.max(at[2], smallestRadius), 0, 2 * Math.PI);
      } else {
        // The canvas passes over a point that is NaN.
        for (let i = 0; i < at.length; i += 2) {
          if (Number.isNaN(at[i - 2] + at[i - 1])) pen.moveTo(x(i), y(i)); else pen.lineTo(x(i), y(i));
        }
        if (shape.kind === 'polygon') pen.closePath();
      }
      if (shape.fill) {
        pen.fillStyle = shape.fill;
        pen.fill();
      }
      if (shape.width > 0) {
        pen.strokeStyle = shape.colour;
        pen.lineWidth = shape.width;
        pen.stroke();
      }
    }

    write(text, x, y, colour, size, align) {
      Object.assign(this.pen, {
        fillStyle: colour, font: `${size}px system-ui, sans-serif`, textAlign: align, textBaseline: 'middle',
      });
      this.pen.fillText(text, x, y);
    }
  }

  function add(parent, tag, properties) {
    return parent.appendChild(Object.assign(document.createElement(tag), properties));
  }

  const describe = mark => mark.count > 1 ? `${mark.name} and ${mark.count - 1} more` : mark.name;

  class Player {
    constructor(figure) {
      const film = this.film = new Film(JSON.parse(figure.querySelector('script').textContent));
      this.duration = film.end - film.start;
      this.request = null;  // For the next frame, while it plays.
      const canvas = add(figure, 'canvas', {role: 'img', ariaLabel: 'Animation', onclick: () => this.toggle()});
      this.picture = new Picture(canvas, film);
      this.addTimeline(figure);
      this.addControls(add(figure, 'div', {className: 'controls'}));
      this.show(film.start);
    }

    addTimeline(figure) {
      const marks = add(figure, 'div', {className: 'marks'});
      for (const mark of this.film.marks) {
        const title = `${describe(mark)} at t = ${short(mark.time)}`;
        const tick = add(marks, 'button', {title, tabIndex: -1, onclick: () => this.seek(mark.time)});
        tick.style.left = `${100 * this.shareAt(mark.time)}%`;
      }
      this.scrubber = add(figure, 'input', {
        className: 'scrubber', type: 'range', min: 0, max: 1, step: 0.001, ariaLabel: 'Time',
        oninput: () => this.seek(this.film.start + this.duration * this.scrubber.valueAsNumber),
      });
    }

    addControls(row) {
      const {film} = this;
      const button = (className, textContent, onclick) => add(row, 'button', {className, textContent, onclick});
      this.playButton = button('play', 'Play', () => this.toggle());
      this.playButton.disabled = this.duration === 0;
      button('previous', '‹ Event', () => this.seek(film.markTimes.findLast(t => t < this.time) ?? film.start));
      button('next', 'Event ›', () => this.seek(film.markTimes.find(t => t > this.time) ?? film.end));
      this.speed = add(row, 'select', {className: 'speed', ariaLabel: 'Speed', title: 'Simulated time for each second'});
      for (const factor of [0.01, 0.1, 0.25, 0.5, 1, 2, 5, 10]) {
        const pace = film.pace * factor;
        add(this.speed, 'option', {value: pace, textContent: `${short(pace)}×`, selected: factor === 1});
      }
      this.event = add(row, 'span', {className: 'event'});
      this.clock = add(row, 'span', {className: 'clock'});
    }

    shareAt(t) { return this.duration > 0 ? (t - this.film.start) / this.duration : 0; }

    show(t) {
      const {film} = this;
      this.time = Math.min(t, film.end);
      this.picture.draw(this.time, flashSeconds * this.speed.value);
      this.scrubber.value = this.shareAt(this.time);
      const places = Math.max(0, 4 - Math.floor(Math.log10(this.duration || 1)));
      this.clock.textContent = `t = ${places > 12 ? short(this.time) : this.time.toFixed(places)}`;
      const mark = film.marks[lastBy(film.markTimes, this.time)];
      this.event.textContent = mark ? `${describe(mark)} at ${short(mark.time)}` : '';
    }

    seek(t) {
      this.pause();
      this.show(t);
    }

    toggle() {
      if (this.request === null) this.play(); else this.pause();
    }

    play() {
      if (this.time >= this.film.end) this.show(this.film.start);
      this.playButton.textContent = 'Pause';
      let last = null;
      const advance = now => {
        // A hidden tab gets no frames, and goes on from where it was.
        const seconds = Math.min(0.25, (now - (last ?? now)) / 1000);
        last = now;
        this.show(this.time + seconds * this.speed.value);
        if (this.time < this.film.end) this.request = requestAnimationFrame(advance); else this.pause();
      };
      this.request = requestAnimationFrame(advance);
    }

    pause() {
      cancelAnimationFrame(this.request);
      this.request = null;
      this.playButton.textContent = 'Play';
    }
  }

  for (const figure of document.querySelectorAll('figure.player')) new Player(figure);
})();
