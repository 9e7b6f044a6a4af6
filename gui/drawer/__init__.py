"""The pages of the drawer under the plot."""
