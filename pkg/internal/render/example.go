package render

// Example writes one entry in the list of built-in clusters.
func Example(p *Page, name, about string, commands []string) {
	p.blank()
	p.headline(name)
	p.paragraph(2, about)
	for _, command := range commands {
		p.command(4, command)
	}
}
