// Uses the players of a page as a reader would, and leaves the verdict in the title.
// The first shows a ball dropped from 10 m, and the second a run of no length.

// The display's frames come when the test says, so that nothing depends on the machine's speed.
const requests = new Map();
let now = 0, lastRequest = 0;
window.requestAnimationFrame = callback => (requests.set(++lastRequest, callback), lastRequest);
window.cancelAnimationFrame = request => requests.delete(request);

function wait(seconds) {
  for (let frame = 0; frame <= seconds * 50; ++frame) {
    const due = [...requests.values()];
    requests.clear();
    now += 20;
    for (const callback of due) callback(now);
  }
}

const problems = [];
const check = (what, holds) => holds || problems.push(what);
const near = (what, found, expected, within) =>
  check(`${what}: ${found} is not ${expected}`, Math.abs(found - expected) <= within);

const [ball, still] = document.querySelectorAll('.player');
const part = selector => ball.querySelector(selector);
const clock = (player = ball) => Number(player.querySelector('.clock').textContent.slice(4));

// The mean height of the pixels of a colour, or NaN.
function heightOf([red, green, blue], player = ball) {
  const canvas = player.querySelector('canvas');
  const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
  let sum = 0, count = 0;
  for (let i = 0; i < data.length; i += 4) {
    if (data[i] !== red || data[i + 1] !== green || data[i + 2] !== blue) continue;
    sum -= Math.floor(i / 4 / canvas.width);
    ++count;
  }
  return sum / count;
}
const orange = [0xe6, 0x9f, 0], flash = [0xff, 0x2d, 0x1a];

function scrub(share) {
  part('.scrubber').value = share;
  part('.scrubber').dispatchEvent(new Event('input'));
}

try {
  const top = heightOf(orange), firstBounce = Math.sqrt(20 / 9.81);
  wait(1);
  near('it starts paused', clock(), 0, 0);

  part('.play').click();
  wait(1);
  near('play', clock(), 1, 1e-3);
  near('the scrubber follows', part('.scrubber').valueAsNumber, 0.1, 1e-3);
  check('the button offers a pause', part('.play').textContent === 'Pause');
  part('.play').click();
  wait(1);
  near('pause', clock(), 1, 1e-3);
  const afterOneSecond = heightOf(orange);
  check('no flash in flight', Number.isNaN(heightOf(flash)));

  part('.speed').value = '2';
  part('.play').click();
  wait(1);
  near('double speed', clock(), 3, 1e-3);

  const marks = ball.querySelectorAll('.marks button');
  near('marks', marks.length, 4, 0);
  near('the place of a mark', parseFloat(marks[0].style.left), 10 * firstBounce, 1e-3);
  marks[0].click();
  wait(1);
  near('a click on a mark', clock(), firstBounce, 1e-3);
  check('the event is named', part('.event').textContent.startsWith('bounce'));
  check('the ball lights up', !Number.isNaN(heightOf(flash)));
  near('the fall in a second', 10 * (top - afterOneSecond) / (top - heightOf(orange)), 9.81 / 2, 0.03);

  part('.next').click();
  near('the next event', clock(), 2.8 * firstBounce, 1e-3);
  part('.previous').click();
  near('the event before', clock(), firstBounce, 1e-3);

  scrub(0.1);
  near('the scrubber', clock(), 1, 1e-3);
  near('the picture follows the scrubber', heightOf(orange), afterOneSecond, 0.5);

  scrub(0.95);
  part('.play').click();
  wait(1);
  near('it stops at the end', clock(), 10, 0);
  part('.play').click();
  wait(0.5);
  near('it plays again from the start', clock(), 1, 1e-3);

  near('the other player stays', clock(still), 0, 0);
  check('a single frame is drawn', !Number.isNaN(heightOf(orange, still)));
} catch (error) {
  problems.push(String(error));
}
document.title = problems.join('; ') || 'all is well';
