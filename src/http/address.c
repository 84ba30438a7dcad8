/*
 * address.c
 *		Tells public addresses from those that only this machine or its network can reach.
 *
 * It needs nothing of the server, so that it can be tested without a connection to any address.
 */
#include <arpa/inet.h>
#include <stdint.h>
#include <string.h>

#include "http/address.h"

static bool
is_public_ipv4(const uint8_t *bytes)
{
	static const struct
	{
		uint32_t network;
		int bits;
	} others[] = {
		{0x00000000, 8},  /* this host */
		{0x0A000000, 8},  /* 10 */
		{0x64400000, 10}, /* 100.64, of carriers and clouds */
		{0x7F000000, 8},  /* loopback */
		{0xA9FE0000, 16}, /* 169.254, with the metadata services */
		{0xAC100000, 12}, /* 172.16 */
		{0xC0000000, 24}, /* 192.0.0 */
		{0xC0A80000, 16}, /* 192.168 */
		{0xC6120000, 15}, /* 198.18 */
		{0xE0000000, 3},  /* multicast, and all above */
	};
	uint32_t address;

	memcpy(&address, bytes, sizeof(address));
	for (size_t i = 0; i < sizeof(others) / sizeof(others[0]); i++)
		if ((ntohl(address) ^ others[i].network) >> (32 - others[i].bits) == 0)
			return false;
	return true;
}

/* Judges an address in numeric form. One of IPv6 that wraps one of IPv4 counts as that. */
bool
sf_is_public_address(const char *text)
{
	static const uint8_t mapped[12] = {[10] = 0xFF, 0xFF};
	static const uint8_t translated[12] = {0x00, 0x64, 0xFF, 0x9B};
	uint8_t bytes[16];

	if (inet_pton(AF_INET, text, bytes) == 1)
		return is_public_ipv4(bytes);
	if (inet_pton(AF_INET6, text, bytes) != 1)
		return false;
	if (memcmp(bytes, mapped, 12) == 0 || memcmp(bytes, translated, 12) == 0)
		return is_public_ipv4(bytes + 12);
	if (bytes[0] == 0x20 && bytes[1] == 0x02)
		return is_public_ipv4(bytes + 2);
	return (bytes[0] & 0xE0) == 0x20;
}
