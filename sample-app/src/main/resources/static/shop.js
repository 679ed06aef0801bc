const $ = id => document.getElementById(id);
const labels = {
  created: 'made an order',
  running: 'rejected while the first was running',
  done: 'rejected as already placed',
  error: 'failed',
};

async function createToken() {
  $('buy').disabled = $('burst').disabled = true;
  renderOutcomes([]);
  try {
    $('token').textContent = (await (await fetch('tokens', { method: 'POST' })).json()).token;
    $('buy').disabled = $('burst').disabled = false;
  } catch {
    $('token').textContent = 'none: the shop does not answer';
  }
}

async function postOrder() {
  const response = await fetch('orders', {
    method: 'POST',
    headers: { 'Content-Type': 'application/json' },
    body: JSON.stringify({ token: $('token').textContent, seats: Number($('seats').value) }),
  }).catch(() => null);
  if (response?.status === 409) {
    return response.headers.has('Retry-After') ? 'running' : 'done';
  }
  return response?.ok ? 'created' : 'error';
}

async function submitOrders(requestCount) {
  $('buy').disabled = $('burst').disabled = true;
  const outcomes = await Promise.all(Array.from({ length: requestCount }, postOrder));
  renderOutcomes(outcomes);
  $('burst').disabled = false;
  // A failure releases the lock on the token, so the same order can be sent again.
  $('buy').disabled = outcomes.some(outcome => outcome === 'created' || outcome === 'done');
}

function renderOutcomes(outcomes) {
  const createElement = (tag, className, textContent) =>
    Object.assign(document.createElement(tag), { className, textContent });
  $('dots').replaceChildren(...outcomes.map(outcome => createElement('i', outcome, '')));
  $('summary').replaceChildren(...Object.entries(labels).flatMap(([kind, label]) => {
    const count = outcomes.filter(outcome => outcome === kind).length;
    return count ? [createElement('li', kind, `${count} ${label}`)] : [];
  }));
}

$('order').onsubmit = event => { event.preventDefault(); submitOrders(1); };
$('burst').onclick = () => submitOrders(100);
$('fresh').onclick = createToken;
createToken();
