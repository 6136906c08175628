import numpy as np
import torch

from goldspan.recommend.methods.gat.graph import Edges, GraphBuilder
from goldspan.recommend.methods.gat.network import GraphNetwork


def test_gpu_gives_the_graph_network_the_cpus_scores_and_gradients(gpu, films):
    builder, found = GraphBuilder(films, 20, edge_ratings=True, users=True), []
    graph = builder.build(np.ones(len(films), bool))
    for device in ("cpu", gpu):
        torch.manual_seed(0)
        network = GraphNetwork(builder.sizes, 8, 2, 0.0, True).to(device)
        moved = {key: Edges(*(each.to(device) for each in edges)) for key, edges in graph.items()}
        with torch.device(device):
            output = network(moved)
        scores = output.users @ output.items.T + output.item_bias
        scores.square().mean().backward()
        found.append([scores.detach().cpu(), network.items.grad.cpu()])
    assert found[0][1].any()
    torch.testing.assert_close(found[1], found[0], rtol=1e-3, atol=1e-4)
