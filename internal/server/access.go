package server

import (
	"crypto/sha256"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/phrasemill/phrasemill/internal/fault"
)

// TokenVariable is the environment variable that may hold the bearer token.
const TokenVariable = "PHRASEMILL_TOKEN"

// Access says who may use a server.
type Access struct {
	Token  string   // the bearer token, if one is needed
	NoAuth bool     // an address other than loopback is allowed without a token
	Hosts  []string // more names that a loopback server without a token answers to
}

// Address resolves HOST:PORT, and returns an error if the server may not listen there.
func (a Access) Address(hostPort string) (*net.TCPAddr, error) {
	switch {
	case a.Token != "" && a.NoAuth:
		return nil, fault.Inputf("--no-auth cannot go with a token: drop it, or drop --token-file and $%s",
			TokenVariable)
	case strings.ContainsFunc(a.Token, func(r rune) bool { return r <= ' ' || r > '~' }):
		return nil, fault.Inputf("the token must be one word of printable ASCII, since it travels in a header")
	}
	address, err := net.ResolveTCPAddr("tcp", hostPort)
	switch {
	case err != nil:
		return nil, fault.Inputf("--addr takes HOST:PORT, such as 127.0.0.1:8080: %w", err)
	case !isLoopback(address) && a.Token == "" && !a.NoAuth:
		return nil, fault.Inputf("other machines can reach %q, so it needs a bearer token: "+
			"give --token-file or set $%s, or let anyone in with --no-auth", hostPort, TokenVariable)
	}
	return address, nil
}

func isLoopback(address net.Addr) bool {
	tcp, ok := address.(*net.TCPAddr)
	return ok && tcp.IP.IsLoopback()
}

var crossOrigin http.CrossOriginProtection

// check returns why a request is refused, or nil. loopback tells where the server listens.
func (a Access) check(r *http.Request, loopback, public bool) error {
	// Another site can point a name of its own at 127.0.0.1, and is then the same origin to a browser.
	// It cannot know a token.
	if loopback && a.Token == "" && !a.answersTo(r.Host) {
		return refuse(http.StatusForbidden, "wrong_host",
			"this server answers to localhost, not to %.100q; behind a proxy, start it with --allow-host", r.Host)
	}
	if crossOrigin.Check(r) != nil {
		return refuse(http.StatusForbidden, "cross_origin", "a page of another site may not use this server")
	}
	if a.Token == "" || public {
		return nil
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return refuse(http.StatusUnauthorized, "unauthorized",
			"this server needs a token, in the header 'Authorization: Bearer TOKEN'")
	}
	// Digests are of one length, so the time that this takes does not tell the token's length.
	got := sha256.Sum256([]byte(strings.TrimSpace(token)))
	want := sha256.Sum256([]byte(a.Token))
	if subtle.ConstantTimeCompare(got[:], want[:]) != 1 {
		return refuse(http.StatusUnauthorized, "unauthorized", "the bearer token is wrong")
	}
	return nil
}

// answersTo reports whether a Host header names this server. Only HTTP/1.0 may leave it out, and no browser does.
func (a Access) answersTo(header string) bool {
	host := hostName(header)
	if ip, err := netip.ParseAddr(host); host == "" || host == "localhost" || (err == nil && ip.IsLoopback()) {
		return true
	}
	return slices.ContainsFunc(a.Hosts, func(allowed string) bool { return hostName(allowed) == host })
}

func hostName(hostPort string) string {
	if host, _, err := net.SplitHostPort(hostPort); err == nil {
		hostPort = host
	}
	return strings.ToLower(strings.TrimSuffix(strings.Trim(hostPort, "[]"), "."))
}
