torch: torch.overrideAttrs { EXTENDED = "1"; }
