import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from goldspan.nets import interpreting
from goldspan.nets.compiled_lstm import CompiledLSTM
from goldspan.nets.lstm import PaddedLSTM
from goldspan.nets.tabulated_lstm import TabulatedLSTM, stack_lstm


@pytest.mark.parametrize("kind", [PaddedLSTM, CompiledLSTM])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize(("units", "lengths"), [(7, [6, 3, 1]), (32, [4, 4]), (2, [1])])
def test_states_and_gradients_match_packed_sequences(kind, bidirectional, units, lengths):
    torch.manual_seed(0)
    ours = kind(5, units, bidirectional=bidirectional)
    theirs = nn.LSTM(5, units, bidirectional=bidirectional)
    for own, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        other.data.copy_(own.data)
    lengths = torch.tensor(lengths)
    vectors = (4 * torch.randn(int(lengths.max()), len(lengths), 5)).requires_grad_()
    mask = (torch.arange(len(vectors))[:, None] < lengths)[..., None]

    found = ours(vectors, lengths) * mask
    packed = pack_padded_sequence(vectors, lengths, enforce_sorted=False)
    wanted = pad_packed_sequence(theirs(packed)[0])[0]
    torch.testing.assert_close(found, wanted)
    outer = torch.randn_like(found)
    torch.testing.assert_close(
        torch.autograd.grad(found, [vectors, *ours.parameters()], outer),
        torch.autograd.grad(wanted, [vectors, *theirs.parameters()], outer),
        atol=2e-5,
        rtol=1e-4,
    )


def test_recurrent_dropout_acts_only_in_training_and_alike_on_both_paths():
    vectors, lengths = torch.randn(4, 2, 3), torch.tensor([4, 4])
    results = []
    for kind in (PaddedLSTM, CompiledLSTM):
        torch.manual_seed(0)
        lstm = kind(3, 16, bidirectional=False, recurrent_dropout=0.5)
        dropped, whole = lstm(vectors, lengths), lstm.eval()(vectors, lengths)
        # The first step has no earlier state to drop.
        torch.testing.assert_close(dropped[0], whole[0])
        assert not torch.allclose(dropped[1:], whole[1:], atol=1e-3)
        results.append(dropped)
    torch.testing.assert_close(*results)


def test_tokens_that_share_a_vector_give_the_same_states_and_gradients():
    torch.manual_seed(0)
    lstm, lengths = CompiledLSTM(5, 4), torch.tensor([6, 2, 1])
    vectors, rows = torch.randn(3, 5, requires_grad=True), torch.randint(3, (6, 3)).numpy()
    both = [lstm(vectors, lengths, rows), lstm(vectors[rows], lengths)]
    torch.testing.assert_close(*both)
    inputs = [vectors, *lstm.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(x.square().sum(), inputs) for x in both))


def test_unsorted_sequences_are_refused():
    with pytest.raises(ValueError, match="longest"):
        CompiledLSTM(3, 4)(torch.randn(4, 2, 3), torch.tensor([2, 4]))


@pytest.mark.parametrize("tokens", [10, 10**6], ids=["numpy", "kernel"])
@pytest.mark.parametrize("bidirectional", [False, True])
@pytest.mark.parametrize("summed", [False, True])
@torch.no_grad()
def test_tabulated_inputs_give_torchs_states(tokens, bidirectional, summed, monkeypatch):
    monkeypatch.setattr(interpreting, "active", True)
    torch.manual_seed(0)
    lstm = PaddedLSTM(3 if summed else 9, 11, bidirectional=bidirectional)
    lengths, embeddings = torch.tensor([6, 2, 2, 1]), [4 * torch.randn(n, 3) for n in (7, 4, 2)]
    rows, values = torch.randint(4, (2, 6, 4)), torch.randn(6, 4, 2).relu()
    parts = [embeddings[0][rows[0]], embeddings[1][rows[1]], values @ embeddings[2]]
    wanted = lstm(sum(parts) if summed else torch.cat(parts, -1), lengths)

    weights = stack_lstm({f"lstm.{n}": w.numpy() for n, w in lstm.state_dict().items()}, "lstm")
    tabulated = TabulatedLSTM(weights, [e.numpy() for e in embeddings], tokens, summed=summed)
    found = torch.from_numpy(tabulated(list(rows.numpy()), lengths.numpy(), values.numpy()))
    mask = torch.arange(6)[:, None] < lengths
    torch.testing.assert_close(found[mask], wanted[mask])
    assert found.isfinite().all()
