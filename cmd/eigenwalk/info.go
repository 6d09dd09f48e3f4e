package main

type infoCommand struct {
	inputFlags
}

func (c *infoCommand) Run(s *session) error {
	_, err := c.read(s)
	return err
}
