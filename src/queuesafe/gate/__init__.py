"""The paperwork that lets a finding through: changelog, plan, ignore comments."""
