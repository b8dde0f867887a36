import pytest
import torch


@pytest.fixture(autouse=True)
def one_thread():
    """These models are tiny. On a busy machine, threads that wait for each other take ten times
    as long as one alone."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)
