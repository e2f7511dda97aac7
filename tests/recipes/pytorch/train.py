import torch
import my_ops


class Samples(torch.utils.data.Dataset):
    def __len__(self):
        return 2

    def __getitem__(self, index):
        return my_ops.shift(torch.ones(2), index)  # @sample


print("total", float(sum(batch.sum() for batch in torch.utils.data.DataLoader(Samples(), num_workers=2))))
